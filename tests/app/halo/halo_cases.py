"""Graphs for the halo probe's tests, and their ghosts by set arithmetic."""

from harness import named

SMALL = ["probe", "halo", "--quick", "--levels", "3"]


def torus(side):
    """For each cell of a periodic square, its four neighbours, from 0."""
    steps = [(0, 1), (1, 0), (0, -1), (-1, 0)]
    return [
        [(row + down) % side * side + (column + right) % side for down, right in steps]
        for row in range(side)
        for column in range(side)
    ]


def write_case(folder, graph, parts):
    """Writes both files, and gives the options that name them."""
    lines = [f"{len(graph)} {sum(map(len, graph)) // 2}"]
    lines += [" ".join(str(other + 1) for other in others) for others in graph]
    (folder / "mesh.graph").write_text("\n".join(lines) + "\n")
    (folder / "mesh.part").write_text("".join(f"{part}\n" for part in parts))
    return ["--graph", "mesh.graph", "--partition", "mesh.part"]


def count_ghosts(graph, parts, depth):
    total = 0
    for part in set(parts):
        held = {cell for cell, owner in enumerate(parts) if owner == part}
        for _ in range(depth):
            held |= {other for cell in held for other in graph[cell]}
        total += len(held) - parts.count(part)
    return total


def ghosts_in(lines):
    (record,) = named(lines, "halo.ghosts")
    return record["value"]


def exchanges_in(lines, status="ok"):
    records = named(lines, "halo.exchange")
    return {r["params"]["transport"]: r for r in records if r["status"] == status}
