"""Turns a typed tree into the steps that run it."""

from collections.abc import Mapping
from operator import itemgetter
from typing import Any

from . import loops, steps
from .calls import call
from .errors import EvalError, PlanError
from .library.regex import compile_regex
from .messages import Message
from .meter import Meter
from .steps import Step, constant
from .tree import ACCUMULATOR, CALL, HAS, LIST, LITERAL, LOOP, MESSAGE, NAME, SELECT, Node
from .values import ABSENT, ORDERED, Maybe, TypeName, kind_of

Slots = Mapping[str, int]  # where the Meter keeps each variable of the loops around a node

LIST_COST, MAP_COST, _MESSAGE_COST = 10, 30, 40
_CONVERSIONS = ("bool", "bytes", "double", "duration", "dyn", "int", "string", "timestamp", "type", "uint")


def plan(node: Node, slots: Slots) -> Step:
    if node.kind == LITERAL or isinstance(node.value, TypeName):
        return constant(node.value)
    if node.kind == NAME:
        return Step(itemgetter(slots.get(node.name, node.name)), 1)
    if node.kind == LOOP:
        return _loop(node, slots)
    if node.name == "_+_" and node.parts[0].name == ACCUMULATOR and node.parts[1].kind == LIST:
        item = plan(node.parts[1].parts[0], slots)
        return Step(loops.append(slots[ACCUMULATOR], item.run), item.cost + LIST_COST + 2)
    parts = [plan(part, slots) for part in node.parts]
    if node.kind == SELECT:
        return Step(steps.select(parts[0].run, node.name), parts[0].cost + 1)
    if node.kind == HAS:
        return Step(steps.has(parts[0].run, node.name), parts[0].cost)
    if node.kind == MESSAGE:
        fields, kind = _collection(node, parts).run, node.type.name
        return Step(lambda meter: Message(kind, fields(meter)), _MESSAGE_COST + sum(part.cost for part in parts))
    return _call(node, parts) if node.kind == CALL else _collection(node, parts)


def _call(node: Node, parts: list[Step]) -> Step:
    runs, cost = [part.run for part in parts], 1 + sum(part.cost for part in parts)
    match node.name:
        case "_&&_" | "_||_":
            return Step(steps.logic(runs[0], parts[1], node.name == "_||_"), parts[0].cost)
        case "_?_:_":
            return Step(steps.choice(runs[0], parts[1], parts[2]), parts[0].cost)
        case "or" | "orValue":
            return Step(steps.fallback(runs[0], parts[1], unwrap=node.name == "orValue"), parts[0].cost)
        case "_==_" | "_!=_":
            return Step(steps.equality(runs[0], runs[1], node.name == "_==_"), cost)
        case "_?._":
            holder, name = runs[0], node.parts[1].value
            return Step(lambda meter: steps.select_optional(holder(meter), name), cost)
    run = call(node.overloads, runs)
    try:
        if node.name in ("matches", "find", "findAll") and node.parts[1].kind == LITERAL:
            compile_regex(node.parts[1].value)
        if node.name in _CONVERSIONS and parts[0].constant:
            return constant(run(Meter()))
    except EvalError as error:
        raise PlanError(f"program instantiation failed: {error}") from None
    # The real server looks in a constant list as in a set, at no cost.
    if node.name == "@in" and parts[1].constant and node.parts[1].kind == LIST:
        return Step(steps.membership(runs[0], runs[1](Meter())), parts[0].cost)
    return Step(run, cost)


def _collection(node: Node, parts: list[Step]) -> Step:
    runs, optional, is_list = [part.run for part in parts], node.value, node.kind == LIST

    def run(meter: Meter) -> Any:
        meter.allot(16 * len(runs))
        values = [part(meter) for part in runs]
        for index in optional:
            if type(values[index]) is not Maybe:
                raise EvalError(f"cannot initialize optional entry from non-optional value of {kind_of(values[index])}")
            values[index] = values[index].value
        if is_list:
            return [value for value in values if value is not ABSENT] if optional else values
        if odd := [key for key in values[::2] if type(key) not in ORDERED]:
            raise EvalError(f"unsupported key type: {kind_of(odd[0])}")
        return {key: value for key, value in zip(values[::2], values[1::2], strict=True) if value is not ABSENT}

    if parts and not optional and all(type(part.value) in ORDERED and part.kind == LITERAL for part in node.parts):
        return constant(run(Meter()))
    return Step(run, (LIST_COST if is_list else MAP_COST) * bool(parts) + sum(part.cost for part in parts))


def _loop(node: Node, slots: Slots) -> Step:
    source, start, condition, step, result = node.parts
    slot = max(slots.values(), default=-1) + 1
    after = {**slots, node.name: slot}
    first, last = plan(start, slots), plan(result, after)
    if node.is_binding:
        return Step(loops.bind(slot, first.run, last.run), first.cost + last.cost)
    inside = after | {name: slot + 1 + index for index, name in enumerate(node.value)}
    items = plan(source, slots)
    loop = loops.Loop(items.run, slot, len(node.value), effort=sum(1 for _ in step.walk()))
    if condition.kind == CALL:  # only `all` and `exists` can stop early
        run = loop.search(plan(step.parts[1], inside), step.name == "_||_")
    else:
        run = loop.fold(first.run, plan(step, inside), last.run)
    return Step(run, items.cost + last.cost)
