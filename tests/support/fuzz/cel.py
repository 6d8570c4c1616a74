"""Random CEL expressions, well-formed or with slips. One call tries one input."""

import contextlib

from kubesim.registry.cel.errors import Cancelled, CompileError, EvalError, OutOfBudget
from kubesim.registry.cel.estimate import estimate_cost
from kubesim.registry.cel.meter import Meter
from kubesim.registry.cel.parser import parse
from kubesim.registry.cel.program import Program
from kubesim.registry.cel.types import DYN

ATOMS = ["object", "object", "object.a", "x", "true", "null", "0", "-1", "0x1F", "2u", "1.5", ".5e1", "'a'", '"é\\n"']
ATOMS += ["r'\\d'", "'''a'b'''", "b'\\xff'", "'\\u00e9\\101'", "[]", "{}", "(-9223372036854775808)", ".object"]
# Each `_` is an expression.
FORMS = [f"_ {symbol} _" for symbol in ("&&", "||", "==", "!=", "<", ">=", "in", "+", "-", "*", "/", "%")]
FORMS += ["( _ )", "! _", "- _", "_ ? _ : _", "[ _ , _ ]", "[ ? _ , ]", "{ _ : _ }", "{ ? _ : _ , _ : _ , }"]
FORMS += ["( _ ) . a", "( _ ) . ? a", "( _ ) [ _ ]", "( _ ) [ ? _ ]", "dyn ( _ )", "size ( _ )", "has ( ( _ ) . a )"]
FORMS += ["( _ ) . size ( )", "( _ ) . orValue ( _ )", "a . B { a : _ , ? b : _ }", "optional . of ( _ )"]
FORMS += [f"( _ ) . {name} ( x , _ )" for name in ("all", "exists", "exists_one", "map", "filter", "optMap")]
FORMS += [f"( _ ) . {name} ( i , x , _ )" for name in ("all", "transformList", "transformMap", "transformMapEntry")]
SLIPS = [*"()[]{}.,?:!-+=&|'\"`\\#é\n", "==", "&&", "in", "if", "true", "a", "1", "`a-b`", "// c\n", "'''", "r", "b"]
SLIPS += ["9223372036854775808", "1e999", "0x", "'\\ud800'", "b'\\u0041'", "'\\q'", "'\\x1'", "__result__"]


def well_formed(rng, depth=3, *, nested=False):
    """The tokens of an expression that parses, though it may not make sense."""
    if not depth or rng.random() < 0.2:
        return [rng.choice(ATOMS)]
    form = rng.choice(FORMS).split()
    # Some operators cannot follow others directly.
    tokens = [token for word in form for token in (well_formed(rng, depth - 1, nested=True) if word == "_" else [word])]
    return ["(", *tokens, ")"] if nested and (form[0] in "!-" or form[1] == "?") else tokens


def expression(rng):
    tokens = well_formed(rng)
    for _ in range(rng.choice([0, 1, 1, 1, 2, 4])):
        at = rng.randrange(len(tokens) + 1)
        tokens[at : at + rng.choice([0, 1, 1, 2])] = rng.choices(SLIPS, k=rng.choice([0, 1, 1, 2]))
    return rng.choice([" ", ""]).join(tokens)


def cel(rng):
    """What is well-formed parses, and anything at all is refused or can be priced and run."""
    parse(" ".join(well_formed(rng)))
    with contextlib.suppress(CompileError, EvalError, Cancelled, OutOfBudget):
        program, meter = Program(expression(rng), {"object": DYN, "x": DYN}), Meter()
        assert estimate_cost(program.tree, DYN) >= 0
        meter.update(object={"a": [1, "a"]}, x=1)
        program.run(meter)


TARGETS = {"cel": cel}
