"""One known wavefunction, written as each program would write it, gives the same values."""

import functools
import math
import random
from operator import mul

from harness import ProgramTest

ATOMS = [("O", 8, (0.1, -0.2, 0.3)), ("H", 1, (-0.7, 0.9, 1.2))]
# Atom, l, exponents and coefficients. The first two share their exponents, as an sp shell does.
SHELLS = [
    (0, 0, (3.1, 0.6), (0.4, 0.7)),
    (0, 1, (3.1, 0.6), (0.3, 0.8)),
    (0, 2, (1.9, 0.5), (0.5, 0.6)),
    (0, 4, (0.9,), (1,)),
    (1, 3, (1.4, 0.7), (0.6, 0.5)),
    (1, 5, (0.8,), (1,)),
]
ORBITALS = 20
MOLDEN_ORDER = {
    1: "x y z",
    2: "xx yy zz xy xz yz",
    3: "xxx yyy zzz xyy xxy xxz xzz yzz yyz xyz",
    4: "xxxx yyyy zzzz xxxy xxxz xyyy yyyz xzzz yzzz xxyy xxzz yyzz xxyz xyyz xyzz",
}


def odd_factorial(n):
    return math.prod(range(1, 2 * n, 2))


def primitive_norm(a, momentum):
    return (2 * a / math.pi) ** 0.75 * math.sqrt((4 * a) ** momentum / odd_factorial(momentum))


def cartesian_powers(momentum, fchk=False):
    if momentum in MOLDEN_ORDER and not (fchk and momentum == 4):
        return [tuple(map(name.count, "xyz")) for name in MOLDEN_ORDER[momentum].split()]
    steps = range(momentum + 1)
    return [(i, j, momentum - i - j) for i in steps for j in steps if i + j <= momentum]


def harmonic(momentum, m):
    """By differentiating the Legendre polynomial, and multiplying by a part of (x + iy)^|m|."""
    terms, order = {}, abs(m)
    for k in range((momentum - order) // 2 + 1):
        legendre = (-1) ** k * math.comb(momentum, k) * math.comb(2 * momentum - 2 * k, momentum)
        legendre *= math.perm(momentum - 2 * k, order)
        for q in range(m < 0, order + 1, 2):
            for i, j, n in cartesian_powers(k):
                ways = math.comb(k, i) * math.comb(k - i, j) * math.comb(order, q)
                powers = (2 * i + order - q, 2 * j + q, 2 * n + momentum - 2 * k - order)
                terms[powers] = terms.get(powers, 0) + legendre * ways * (-1) ** (q // 2)
    return terms


@functools.cache
def axis_integral(a, at_a, i, b, at_b, j):
    """By the trapezoid rule, which is exact to rounding here."""
    steps = ((0.1 * k - at_a, 0.1 * k - at_b) for k in range(-90, 91))
    return 0.1 * sum(u**i * v**j * math.exp(-a * u * u - b * v * v) for u, v in steps)


def overlap(f, g):
    """A function is a list of terms: weight, exponent, centre and powers."""
    return sum(
        v * w * math.prod(axis_integral(a, p[k], i[k], b, q[k], j[k]) for k in range(3))
        for v, a, p, i in f
        for w, b, q, j in g
    )


def normalised_function(shell, polynomial):
    atom, momentum, exponents, weights = shell
    terms = [
        (c * w * primitive_norm(a, momentum), a, ATOMS[atom][2], powers)
        for a, w in zip(exponents, weights)
        for powers, c in polynomial.items()
    ]
    norm = math.sqrt(overlap(terms, terms))
    return [(w / norm, *rest) for w, *rest in terms]


def labels(momentum, pure, fchk=False):
    """A pure function's is its m, and a Cartesian one's its powers."""
    if pure and momentum > 1:
        return [0] + [sign * m for m in range(1, momentum + 1) for sign in (1, -1)]
    return cartesian_powers(momentum, fchk)


@functools.cache
def known(pure):
    """The basis, and orthonormal orbitals in it, each by shell and label."""
    basis = {
        (shell, label): normalised_function(
            shell, harmonic(shell[1], label) if isinstance(label, int) else {label: 1}
        )
        for shell in SHELLS
        for label in labels(shell[1], pure)
    }
    matrix = [[overlap(f, g) for g in basis.values()] for f in basis.values()]
    source, done = random.Random(6), []
    for _ in range(ORBITALS):
        c = [source.uniform(-1, 1) for _ in basis]
        for other, dual in done:
            shared = sum(map(mul, c, dual))
            c = [x - shared * y for x, y in zip(c, other)]
        dual = [sum(map(mul, row, c)) for row in matrix]
        norm = math.sqrt(sum(map(mul, c, dual)))
        done.append(([x / norm for x in c], [x / norm for x in dual]))
    return basis, [dict(zip(basis, c)) for c, _ in done]


def true_value(pure, which, at):
    basis, orbitals = known(pure)
    return sum(
        c
        * w
        * math.exp(-a * math.dist(at, centre) ** 2)
        * math.prod((x - o) ** n for x, o, n in zip(at, centre, powers))
        for key, c in orbitals[which].items()
        for w, a, centre, powers in basis[key]
    )


def written_weights(shell, dialect):
    atom, momentum, exponents, weights = shell
    if dialect not in ("folded", "orca", "psi4-old"):
        return weights
    extra = math.sqrt((1, 1, 3, 15, 35, 1)[momentum]) if dialect == "orca" else 1
    return [extra * term[0] for term in normalised_function(shell, {(momentum, 0, 0): 1})]


def written_coefficient(c, momentum, label, dialect):
    if isinstance(label, int):
        return -c if dialect == "orca" and abs(label) in (3, 4) else c
    whole = math.sqrt(odd_factorial(momentum))
    g = whole / math.sqrt(math.prod(map(odd_factorial, label)))
    factors = {"psi4-1.3": 1, "psi4-old": 1, "cfour": whole, "turbomole": g * whole}
    return c * g / factors.get(dialect, g)


def molden(dialect, pure, spin="Alpha", which=range(ORBITALS), scale=1):
    rows = ["[Molden Format]", "[Atoms] AU"]
    rows += [f"{name} {i} {z} {x} {y} {w}" for i, (name, z, (x, y, w)) in enumerate(ATOMS, 1)]
    rows += ["[5D]", "[9G]", "[GTO]"] if pure else ["[GTO]"]
    for shell in SHELLS:
        rows += [f"{shell[0] + 1} 0", f"{'spdfgh'[shell[1]]} {len(shell[2])} 1.00"]
        rows += [f"{a} {w:.12e}" for a, w in zip(shell[2], written_weights(shell, dialect))]
    rows.append("[MO]")
    for number in which:
        rows += ["Sym= 1A'", f"Ene= {number - 4.5}", f"Spin= {spin}", "Occup= 0"]
        for i, ((shell, label), c) in enumerate(known(pure)[1][number].items(), 1):
            rows.append(f"{i} {scale * written_coefficient(c, shell[1], label, dialect):.10e}")
    return "\n".join(rows) + "\n"


def fchk_record(name, values):
    if isinstance(values, int):
        return f"{name:<43}I{values:17}\n"
    kind, form, width = ("I", "12d", 6) if isinstance(values[0], int) else ("R", "16.8E", 5)
    rows = [values[i : i + width] for i in range(0, len(values), width)]
    text = "".join("".join(format(x, form) for x in row) + "\n" for row in rows)
    return f"{name:<43}{kind}   N={len(values):12}\n{text}"


def fchk(pure):
    """The s and p shells are one, and the beta orbitals are the alpha ones backwards."""
    shells = [SHELLS[0], *SHELLS[2:]]
    order = [(shell, label) for shell in SHELLS for label in labels(shell[1], pure, fchk=True)]
    exponents = [a for shell in shells for a in shell[2]]
    records = {
        "Number of alpha electrons": 5,
        "Number of beta electrons": 4,
        "Atomic numbers": [atom[1] for atom in ATOMS],
        "Current cartesian coordinates": [x for atom in ATOMS for x in atom[2]],
        "Shell types": [-1] + [-shell[1] if pure else shell[1] for shell in shells[1:]],
        "Number of primitives per shell": [len(shell[2]) for shell in shells],
        "Shell to atom map": [shell[0] + 1 for shell in shells],
        "Primitive exponents": exponents,
        "Contraction coefficients": [w for shell in shells for w in shell[3]],
        "P(S=P) Contraction coefficients": [*SHELLS[1][3], *[0] * (len(exponents) - 2)],
    }
    for spin, step in (("Alpha", 1), ("Beta", -1)):
        orbitals = known(pure)[1][::step]
        records[f"{spin} Orbital Energies"] = [i - 4.5 for i in range(ORBITALS)]
        records[f"{spin} MO coefficients"] = [c[key] for c in orbitals for key in order]
    return "[OH] radical\nSP UHF Gen\n" + "".join(fchk_record(*item) for item in records.items())


class Dialects(ProgramTest):
    def arguments(self, text, *more):
        (self.folder / "in").write_text(text, newline="")
        return ("workload", "orbital", "in", "--device=cpu", "--quick", *more)

    def check(self, text, dialect, pure, which, *more, scale=1):
        grid = ("--grid=3x3x3", "--origin=-0.9,-0.6,-0.3", "--spacing=0.8", "--cube=out")
        done = self.headroom(*self.arguments(text, *grid, *more))
        self.assertIn(f", {dialect} dialect", (self.folder / "out").read_text() + done.stdout)
        values = (self.folder / "out").read_text().split()[-27:]
        for i, value in enumerate(values):
            at = (-0.9 + i // 9 * 0.8, -0.6 + i // 3 % 3 * 0.8, -0.3 + i % 3 * 0.8)
            self.assertAlmostEqual(float(value), scale * true_value(pure, which, at), delta=5e-6)
        return done.stdout + done.stderr

    def test_each_dialect_is_found_and_named(self):
        cartesian = ("standard", "folded", "psi4-1.3", "psi4-old", "turbomole", "cfour")
        for pure, dialects in ((False, cartesian), (True, ("standard", "folded", "orca"))):
            for dialect in dialects:
                with self.subTest(dialect=dialect, pure=pure):
                    self.check(molden(dialect, pure), dialect, pure, 17, "--orbital=18")

    def test_fchk_files_give_both_spins(self):
        for pure in (False, True):
            self.check(fchk(pure), "standard", pure, 2, "--orbital=3")
            text = fchk(pure).replace("\n", "\r\n").rstrip()
            self.check(text, "standard", pure, ORBITALS - 3, "--orbital=3", "--spin=beta")

    def test_two_documents_give_two_spins(self):
        text = molden("standard", True) + molden("standard", True, "Beta", [7, 3])
        self.check(text, "standard", True, 3, "--orbital=2", "--spin=beta")

    def test_a_pipe_serves_as_a_file(self):
        command = ("workload", "orbital", "/dev/stdin", "--device=cpu", "--quick", "--grid=2x2x2")
        self.assertTrue(self.measure(*command, input=fchk(True)))

    def test_a_mismatch_is_refused_unless_a_dialect_is_named_and_is_never_rescaled(self):
        text = molden("turbomole", False, scale=1.1)
        error = self.refused(*self.arguments(text))
        self.assertRegex(error, r"in:\d+: .*not orthonormal.* turbomole.*--dialect")
        named = ("--dialect=Turbomole", "--orbital=1")
        self.assertIn("not orthonormal", self.check(text, "turbomole", False, 0, *named, scale=1.1))
        self.assertIn("turbomole", self.refused(*self.arguments(text, "--dialect=gamess")))

    def test_any_one_damaged_orbital_is_found_at_its_line(self):
        whole = molden("orca", True)
        for number in range(ORBITALS):
            good, bad = (
                molden("orca", True, which=[number], scale=scale).split("[MO]\n")[1]
                for scale in (1, 1.001)
            )
            line = whole[: whole.index(good)].count("\n") + 1
            self.assertIn(f"in:{line}:", self.refused(*self.arguments(whole.replace(good, bad))))
