"""Each PTX instruction as C++ with PTX's own meaning. Registers are 64-bit words. What is not known is refused."""

import re

TYPES = {"pred": "bool", "f32": "float", "f64": "double"}
for width in (8, 16, 32, 64):
    TYPES |= {f"u{width}": f"uint{width}_t", f"b{width}": f"uint{width}_t", f"s{width}": f"int{width}_t"}
INDICES = {"tid": "threadIdx", "ntid": "blockDim", "ctaid": "blockIdx", "nctaid": "gridDim"}
SPECIALS = {f"%{name}.{axis}": f"{own}.{axis}" for name, own in INDICES.items() for axis in "xyz"}
RELATIONS = {"eq": "==", "ne": "!=", "lt": "<", "le": "<=", "gt": ">", "ge": ">="}
RELATIONS |= {"lo": "<", "ls": "<=", "hi": ">", "hs": ">="}
REAL_FORMS = {"add": "{} + {}", "sub": "{} - {}", "mul": "{} * {}", "fma": "std::fma({}, {}, {})"}
REAL_FORMS |= {"sqrt": "std::sqrt({})", "div": "quotient(__LINE__, {}, {})", "rcp": "reciprocal(__LINE__, {})"}
# NVIDIA's remainder of floats is exact, but is made of these.
INEXACT_FORMS = {"div.approx.f32": "{} / {}", "rcp.approx.ftz.f32": "1 / {}"}
INEXACT_FORMS |= {"fma.rz.f32": "fused_toward_zero({}, {}, {})"}
OPERATORS = {"add": "+", "sub": "-", "and": "&", "or": "|", "xor": "^"}
ROUNDINGS = {"rni": "nearbyint", "rzi": "trunc", "rmi": "floor", "rpi": "ceil"}
TESTS = {"finite": "std::isfinite", "infinite": "std::isinf", "notanumber": "std::isnan", "number": "!std::isnan"}
ATOMICS = {"add": "old + {}", "or": "old | {}", "min": "std::min(old, {})", "max": "std::max(old, {})"}


class UnknownError(Exception):
    pass


def identifier(name):
    return re.sub(r"[%$]", "_", name)


def split(text):
    """At the commas outside brackets."""
    return [part.strip() for part in re.findall(r"(?:[^,{(]|\{[^}]*\}|\([^)]*\))+", text) if part.strip()]


def members(operand):
    return split(operand[1:-1]) if operand[0] in "{(" else [operand]


def word(operand):
    if re.fullmatch(r"0[fd][0-9A-Fa-f]{8,16}", operand):
        return f"0x{operand[2:]}ull"
    if re.fullmatch(r"-?(\d+|0x[0-9a-fA-F]+)U?", operand):
        return f"{int(operand.rstrip('U'), 0) % 2**64}ull"
    return f"!{word(operand[1:])}" if operand[0] == "!" else SPECIALS.get(operand, identifier(operand))


def read(operand, kind):
    return f"as<{TYPES[kind]}>({word(operand)})"


def write(operand, kind, value):
    return "" if operand == "_" else f"{identifier(operand)} = word<{TYPES[kind]}>({value});"


class Instruction:
    def __init__(self, text, branch_targets):
        self.text, self.branch_targets = text, branch_targets
        head, *rest = text.split(None, 1)
        self.name, *self.modifiers = head.split(".")
        self.operands = split("".join(rest))
        self.kinds = [each for each in self.modifiers if each in TYPES]
        self.kind = self.kinds[-1] if self.kinds else "pred"
        self.is_real = self.kind[0] == "f"
        self.bits = 1 if self.kind == "pred" else int(self.kind[1:])
        self.unsigned = "pred" if self.kind == "pred" else f"u{self.bits}"

    def translate(self):
        if form := INEXACT_FORMS.get(self.text.split()[0]):
            return self.give(form.format(*map(self.value, range(1, len(self.operands)))))
        if {"ftz", "approx", "full", "sat", "rz", "rm", "rp"} & set(self.modifiers):
            raise UnknownError(self.text)
        if self.is_real and self.name in REAL_FORMS:
            return self.real_arithmetic()
        if self.name in ("addc", "subc") or "cc" in self.modifiers:
            return self.with_carry()
        if self.name in OPERATORS:
            return self.give(f"{self.raw(1)} {OPERATORS[self.name]} {self.raw(2)}", self.unsigned)
        if not hasattr(self, f"do_{self.name}"):
            raise UnknownError(self.text)
        return getattr(self, f"do_{self.name}")()

    def value(self, position, kind=None):
        return read(self.operands[position], kind or self.kind)

    def raw(self, position):
        return self.value(position, self.unsigned)

    def give(self, value, kind=None):
        return write(self.operands[0], kind or self.kind, value)

    def address(self, operand, count=1):
        base, offset = re.fullmatch(r"\[([^+]+)(?:\+(-?\d+))?\]", operand.replace(" ", "")).groups()
        place = f"{word(base)} + Word({offset or 0}ll)"
        place = f"in_shared({place})" if "shared" in self.modifiers else place
        return place if "param" in self.modifiers else f"aligned({place}, {count * self.bits // 8})"

    def real_arithmetic(self):
        # Without a rounding of its own, ptxas could fuse it with another.
        if "rn" not in self.modifiers:
            raise UnknownError(self.text)
        arguments = map(self.value, range(1, len(self.operands)))
        return self.give(f"canonical({REAL_FORMS[self.name].format(*arguments)})")

    def with_carry(self):
        sign = OPERATORS[self.name[:3]]
        total = f"Wide({self.raw(1)}) {sign} {self.raw(2)} {sign} {'carry' if self.name[-1] == 'c' else 0}"
        carry = f"carry = total >> {self.bits} & 1;" if "cc" in self.modifiers else ""
        return f"{{ const Wide total = {total}; {self.give('total', self.unsigned)} {carry} }}"

    def do_mov(self):
        targets, sources = members(self.operands[0]), members(self.operands[1])
        width = self.bits // max(len(targets), len(sources))
        if len(sources) > 1:
            return self.give(
                "|".join(f"Word({read(each, f'b{width}')}) << {k * width}" for k, each in enumerate(sources))
            )
        if len(targets) == 1:
            return write(targets[0], self.kind, read(sources[0], self.kind))
        parts = (write(each, f"b{width}", f"whole >> {k * width}") for k, each in enumerate(targets))
        return f"{{ const Word whole = {word(sources[0])}; {' '.join(parts)} }}"

    def do_ld(self):
        targets = members(self.operands[0])
        loads = (write(each, self.kind, f"load<{TYPES[self.kind]}>(at, {k})") for k, each in enumerate(targets))
        return f"{{ const Word at = {self.address(self.operands[1], len(targets))}; {' '.join(loads)} }}"

    def do_st(self):
        sources = members(self.operands[1])
        stores = (f"store(at, {k}, {read(each, self.kind)});" for k, each in enumerate(sources))
        return f"{{ const Word at = {self.address(self.operands[0], len(sources))}; {' '.join(stores)} }}"

    def do_atom(self):
        change = next(ATOMICS[each] for each in self.modifiers if each in ATOMICS).format(self.value(2))
        kind = TYPES[self.kind]
        start = f"const Word at = {self.address(self.operands[1])}; const auto old = load<{kind}>(at, 0);"
        return f"{{ {start} store<{kind}>(at, 0, {change}); {self.give('old')} }}"

    def do_red(self):
        self.operands.insert(0, "_")
        return self.do_atom()

    def do_cvta(self):
        place = word(self.operands[1])
        if "shared" in self.modifiers:
            place = (
                f"{place} - in_shared(kSharedStart) + kSharedStart" if "to" in self.modifiers else f"in_shared({place})"
            )
        return self.give(place)

    def do_cvt(self):
        target, source = self.kinds
        value = self.value(1)
        for rounding in set(ROUNDINGS) & set(self.modifiers):
            value = f"std::{ROUNDINGS[rounding]}({value})"
        return self.give(f"saturated<{TYPES[target]}>({value})" if source[0] == "f" != target[0] else value, target)

    def do_mul(self):
        product = f"Wide({'__int128' if self.kind[0] == 's' else 'Wide'}({self.value(1)}) * {self.value(2)})"
        kind = f"u{2 * self.bits}" if "wide" in self.modifiers else self.unsigned
        product = f"({product} >> {self.bits})" if "hi" in self.modifiers else product
        return self.give(f"{product} + {self.value(3, kind)}" if self.name == "mad" else product, kind)

    do_mad = do_mul

    def do_div(self):
        return self.give(f"whole_{'quotient' if self.name == 'div' else 'remainder'}({self.value(1)}, {self.value(2)})")

    do_rem = do_div

    def do_not(self):
        return self.give(("!" if self.kind == "pred" else "~") + self.raw(1), self.unsigned)

    def do_neg(self):
        return self.give(f"-{self.value(1)}") if self.is_real else self.give(f"0 - {self.raw(1)}", self.unsigned)

    def do_abs(self):
        if self.is_real:
            return self.give(f"std::fabs({self.value(1)})")
        return self.give(f"{self.value(1)} < 0 ? 0 - {self.raw(1)} : {self.raw(1)}", self.unsigned)

    def do_min(self):
        function = f"extreme<{int(self.name == 'max')}>" if self.is_real else f"std::{self.name}"
        return self.give(f"{function}({self.value(1)}, {self.value(2)})")

    do_max = do_min

    def do_copysign(self):
        return self.give(f"std::copysign({self.value(2)}, {self.value(1)})")

    def do_shl(self):
        count = self.value(2, "u32")
        return self.give(f"{count} >= {self.bits} ? 0 : Word({self.raw(1)}) << {count}", self.unsigned)

    def do_shr(self):
        return self.give(f"__int128({self.value(1)}) >> std::min({self.value(2, 'u32')}, {self.bits}u)")

    def do_shf(self):
        count = f"({self.raw(3)} & 31)" if "wrap" in self.modifiers else f"std::min({self.raw(3)}, 32u)"
        both = f"(Word({self.raw(2)}) << 32 | {self.raw(1)})"
        return self.give(f"{both} << {count} >> 32" if "l" in self.modifiers else f"{both} >> {count}")

    def do_bfe(self):
        return self.give(f"bit_field({self.value(1)}, {self.value(2, 'u8')}, {self.value(3, 'u8')})")

    def do_bfi(self):
        return self.give(f"with_bit_field({self.raw(1)}, {self.raw(2)}, {self.value(3, 'u8')}, {self.value(4, 'u8')})")

    def do_prmt(self):
        if len(self.modifiers) > 1:
            raise UnknownError(self.text)
        return self.give(f"permuted({self.raw(1)}, {self.raw(2)}, {self.raw(3)})")

    def do_clz(self):
        return self.give(f"std::countl_zero({self.raw(1)})", "u32")

    def do_popc(self):
        return self.give(f"std::popcount({self.raw(1)})", "u32")

    def do_testp(self):
        return self.give(f"{TESTS[self.modifiers[0]]}({self.value(1)})", "pred")

    def do_setp(self):
        if len(self.operands) > 3 or "|" in self.operands[0]:
            raise UnknownError(self.text)
        relation, a, b = self.modifiers[0], self.value(1), self.value(2)
        unordered = f"std::isunordered({a}, {b})" if self.is_real else "false"
        if relation in ("nan", "num"):
            holds = unordered if relation == "nan" else f"!{unordered}"
        else:
            holds = f"({unordered} ? {int(relation[2:] == 'u')} : {a} {RELATIONS[relation[:2]]} {b})"
        if self.name == "setp":
            return self.give(holds, "pred")
        return self.give(f"{holds} ? {1 if self.kinds[0] == 'f32' else -1} : 0", self.kinds[0])

    do_set = do_setp

    def do_selp(self):
        return self.give(f"{self.value(3, 'pred')} ? {self.value(1)} : {self.value(2)}")

    def do_bra(self):
        return f"goto {identifier(self.operands[0])};"

    def do_brx(self):
        cases = (f"case {k}: goto {identifier(each)};" for k, each in enumerate(self.branch_targets[self.operands[1]]))
        return f"switch ({self.value(0, 'u32')}) {{ {' '.join(cases)} }}"

    def do_call(self):
        results = members(self.operands.pop(0)) if self.operands[0][0] == "(" else []
        arguments = members(self.operands[1]) if len(self.operands) > 1 else []
        return f"{identifier(self.operands[0])}({', '.join(map(identifier, results + arguments))});"

    def do_ret(self):
        return "return;"

    def do_trap(self):
        return 'emulator::fault("a trap");'

    def do_bar(self):
        if self.modifiers != ["sync"]:
            raise UnknownError(self.text)
        return "__syncthreads();"

    def do_shfl(self):
        if "down" not in self.modifiers:
            raise UnknownError(self.text)
        shuffled = f"emulator::shuffle_down({self.raw(4)}, {self.raw(1)}, {self.raw(2)})"
        return write(self.operands[0].partition("|")[0], "b32", shuffled)
