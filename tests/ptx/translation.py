"""A PTX module as C++: its variables, its functions, and the table of its kernels."""

import re

from instructions import TYPES, Instruction, identifier, read, split

HEADING = re.compile(r"\s*(?:\.\w+\s+)*?\.(entry|func)\s*(?:\(([^)]*)\))?\s*([\w$]+)\s*(?:\(([^)]*)\))?([^{;]*)([{;])")
TOKEN = re.compile(r"\s*(?:([{}])|[$\w]+:\s*\.branchtargets[^;]*;|([$\w]+):(?!:)|([^;]+);)")
DECLARATION = re.compile(r"\.(\w+)\s+([\w$]+)(?:\[(\d*)\])?\s*(?:=\s*(.*))?$", re.DOTALL)


def variable(text, storage=""):
    """Its name stands for its address."""
    kind, name, length, start = DECLARATION.search(text).groups()
    name = identifier(name)
    if ".shared" in text:
        return f"static const Word {name} = kSharedStart;"
    start = f" = {{{start.strip().strip('{}')}}}" if start else ""
    contents = f"alignas(16) {storage} {TYPES[kind]} {name}_[{length or 1}]{start};"
    return f"{contents} {storage} const Word {name} = Word({name}_);"


def registers(text):
    names = []
    for each in split(re.sub(r"\.reg\s*\.\w+", "", text)):
        stem, _, count = each.rstrip(">").partition("<")
        names += [f"{stem}{number}" for number in range(int(count))] if count else [stem]
    return f"Word {', '.join(map(identifier, names))};"


def statement(text, branch_targets):
    if text.startswith(".reg"):
        return registers(text)
    if text.startswith((".local", ".param", ".shared")):
        return variable(text)
    if text.startswith("@"):
        condition, text = text[1:].split(None, 1)
        return f"if ({read(condition, 'pred')}) {{ {statement(text, branch_targets)} }}"
    return Instruction(text, branch_targets).translate()


def body(text):
    branch_targets = {name: split(labels) for name, labels in re.findall(r"([$\w]+):\s*\.branchtargets([^;]*);", text)}
    for brace, label, other in TOKEN.findall(text):
        yield brace or (f"{identifier(label)}:;" if label else other and statement(other.strip(), branch_targets))


def end_of_block(text, start):
    depth = 1
    for brace in re.compile("[{}]").finditer(text, start):
        depth += 1 if brace[0] == "{" else -1
        if depth == 0:
            return brace.start()
    raise ValueError("a block does not end")


def translate(ptx):
    ptx = re.sub(r"//.*|^\s*\.(version|target|address_size|file|loc|pragma)\b.*", "", ptx, flags=re.MULTILINE).rstrip()
    ptx = re.sub(r"\.ptr\s+(\.\w+\s+)?\.align \d+", "", ptx)  # a hint about a parameter
    lines, kernels, position = ['#include "tests/ptx/operations.hpp"', "namespace paraiso::ptx {"], [], 0
    while position < len(ptx):
        if not (heading := HEADING.match(ptx, position)):
            end = ptx.index(";", position)
            lines.append(variable(ptx[position:end].strip(), "static"))
            position = end + 1
            continue
        sort, results, name, parameters, directives, opening = heading.groups("")
        declared = [DECLARATION.search(each).groups() for each in split(results) + split(parameters)]
        names = [identifier(each[1]) for each in declared]
        taken = "void* const* arguments" if sort == "entry" else ", ".join(f"Word {each}" for each in names)
        lines.append(f"static void {identifier(name)}({taken}) {opening}")
        position = heading.end()
        if opening == ";":
            continue
        if sort == "entry":
            lines += [f"const Word {each} = Word(arguments[{k}]);" for k, each in enumerate(names)]
            sizes = ", ".join(str(int(kind[1:]) // 8 * int(length or 1)) for kind, _, length, _ in declared)
            most = re.search(r"maxntid\s+(\d+)", directives)
            kernels.append(f'{{"{name}", {identifier(name)}, {{{sizes}}}, {most[1] if most else 1024}}}')
        end = end_of_block(ptx, position)
        lines += ["Word carry = 0;", *body(ptx[position:end]), "}"]
        position = end + 1
    return "\n".join([*lines, f"std::vector<Kernel> kernels() {{ return {{{', '.join(kernels)}}}; }}", "}", ""])
