"""
Random choices that can be replayed and shrunk.  They are kept as a tree that follows the calls of
the generator, and the first choice is always the simplest; so any part of a query can be cut out
or simplified, and the rest stays as it was.
"""

import functools
from dataclasses import dataclass, field


@dataclass
class Node:
    label: str
    numbers: list = field(default_factory=list)
    children: list = field(default_factory=list)

    def walk(self):
        yield self
        for child in self.children:
            yield from child.walk()

    def size(self):
        return sum(100 + sum(min(n, 5) for n in node.numbers) for node in self.walk())


class Chooser:
    """Draws from `rng`; or, given a `script`, replays that and draws zeros where it ends."""

    def __init__(self, rng=None, script=None):
        self.rng = rng
        self.script = script
        self.record = Node("")

    def below(self, count):
        at = len(self.record.numbers)
        if self.rng:
            number = self.rng.randrange(count)
        else:
            number = self.script.numbers[at] % count if at < len(self.script.numbers) else 0
        self.record.numbers.append(number)
        return number

    def pick(self, options):
        return options[self.below(len(options))]

    def chance(self, percent):
        return self.below(100) >= 100 - percent

    def several(self, make, least, most):
        return [make() for _ in range(least + self.below(most - least + 1))]


def part(method):
    """Gives the choices of a Chooser's method a node of their own."""
    @functools.wraps(method)
    def wrapper(self, *args, **options):
        record, script = self.record, self.script
        self.record = Node(method.__name__)
        if script:
            twins = [node for node in script.children if node.label == method.__name__]
            at = sum(node.label == method.__name__ for node in record.children)
            self.script = twins[at] if at < len(twins) else Node("")
        record.children.append(self.record)
        result = method(self, *args, **options)
        self.record, self.script = record, script
        return result
    return wrapper


def redrawn(node, label, rng):
    """A tree like this one, with new choices in the parts of that label."""
    numbers = [rng.randrange(10000) for _ in range(4)] if node.label == label else node.numbers
    return Node(node.label, numbers, [redrawn(child, label, rng) for child in node.children])


def simpler(node):
    """Trees like this one with one part simplified, the boldest first."""
    yield Node(node.label)
    yield from (inner for inner in node.walk() if inner is not node and inner.label == node.label)
    for at, number in enumerate(node.numbers):
        for smaller in {0, number - 1} if 0 < number < 4 else {0} - {number}:
            yield Node(node.label, [*node.numbers[:at], smaller, *node.numbers[at + 1:]],
                       node.children)
    for at, child in enumerate(node.children):
        before, after = node.children[:at], node.children[at + 1:]
        yield Node(node.label, node.numbers, before + after)
        for other in simpler(child):
            yield Node(node.label, node.numbers, [*before, other, *after])


def shrink(case, replay, fails, tries=600):
    """`replay(tree)` makes a case, which has its `tree` and `sql`.  Returns a small failing one."""
    seen = {case.sql}
    improved = True
    while improved:
        improved = False
        for tree in simpler(case.tree):
            other = replay(tree)
            if other.sql in seen or other.tree.size() >= case.tree.size():
                continue
            if len(seen) > tries:
                return case
            seen.add(other.sql)
            if fails(other):
                case, improved = other, True
                break
    return case
