// Measures the page in the frame "page", and leaves the findings as JSON in "facts".
function corners(element) {
  const {x, y, width, height} = element.getBBox();
  const toChart = element.ownerSVGElement.getScreenCTM().inverse().multiply(element.getScreenCTM());
  return [[x, y], [x + width, y], [x + width, y + height], [x, y + height]]
    .map(([a, b]) => new DOMPoint(a, b).matrixTransform(toChart))
    .map(point => [point.x, point.y]);
}

function describeChart(svg) {
  const all = selector => [...svg.querySelectorAll(selector)];
  const ticks = axis => all(`line.${axis}`).map(line =>
    [line.nextElementSibling.textContent, line[axis + '1'].baseVal.value]);
  return {
    title: svg.getAttribute('aria-label'),
    size: [svg.viewBox.baseVal.width, svg.viewBox.baseVal.height],
    labels: all('text').map(text => ({text: text.textContent, corners: corners(text)})),
    pins: all('.pin').map(pin => [pin.cx.baseVal.value, pin.cy.baseVal.value]),
    lines: all('polyline').map(line => [...line.points].map(point => [point.x, point.y])),
    x: ticks('x'),
    y: ticks('y'),
  };
}

window.onload = () => {
  const page = document.getElementById('page').contentDocument;
  const elements = [...page.querySelectorAll('*')];
  document.getElementById('facts').textContent = encodeURIComponent(JSON.stringify({
    text: page.body.innerText,
    tags: elements.map(element => element.localName),
    attributes: elements.flatMap(element => [...element.attributes].map(a => [a.name, a.value])),
    overflow: page.documentElement.scrollWidth - page.documentElement.clientWidth,
    charts: [...page.querySelectorAll('svg')].map(describeChart),
  }));
};
