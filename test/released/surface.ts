// The library's types as facts, one a line. An addition only adds facts, and a break makes one untrue.
import ts from "typescript";

const { Undefined, Null, Object: Structured, Intersection } = ts.TypeFlags;

/** A type is known by its name if it is exported, and otherwise by the way to it, so inner names may change. */
export function factsOf(program: ts.Program, entry: ts.SourceFile) {
  const checker = program.getTypeChecker();
  const exported = checker
    .getExportsOfModule(checker.getSymbolAtLocation(entry))
    .map((symbol) => (symbol.flags & ts.SymbolFlags.Alias ? checker.getAliasedSymbol(symbol) : symbol));
  const names = new Map(exported.map((symbol) => [checker.getDeclaredTypeOfSymbol(symbol), symbol.name]));
  const facts = new Set(exported.map(({ name }) => `exports ${name}`));
  const isBuiltIn = (symbol) =>
    symbol?.declarations?.some((node) => program.isSourceFileDefaultLibrary(node.getSourceFile()));
  const isObject = ({ flags }) => flags & (Structured | Intersection);
  const isOptional = (symbol) => symbol.flags & ts.SymbolFlags.Optional;

  /** `side` is "takes" for what a program gives us, and "gives" for what we give it. */
  function value(path, type, side) {
    const parts = type.isUnion() ? type.types : [type];
    const present = parts.filter(({ flags }) => !(flags & Undefined));
    if (side === "gives") {
      // A new word or shape in a union is an addition, but a new null or kind of value is not.
      const kinds = parts.map((part) =>
        isObject(part) ? "object" : checker.typeToString(checker.getBaseTypeOfLiteralType(part)),
      );
      facts.add(`gives ${path} only as ${[...new Set(kinds)].sort().join(", ")}`);
    }
    const whole = names.has(type) ? type : checker.getNonNullableType(type);
    const name = names.get(whole);
    if (name && name !== path && !parts.some(({ flags }) => flags & Null)) return named(path, whole, side);
    for (const part of present) {
      if (names.has(part) && names.get(part) !== path) named(path, part, side);
      else shape(present.filter(isObject).length > 1 ? path + tagOf(part) : path, part, side);
    }
    // To take a second shape is an addition, so the first is still known by the path that it had alone.
    const [first, second] = present.filter(isObject);
    if (side === "takes" && second && !names.has(first)) shape(path, first, side);
  }

  function named(path, type, side) {
    facts.add(`${side} ${path}: ${names.get(type)}`);
    value(names.get(type), type, side);
  }

  /** Tells the objects of a union apart: by `type`, or else by their first field. */
  function tagOf(part) {
    if (!isObject(part) || isBuiltIn(part.symbol)) return "";
    const tag = part.getProperty("type") ?? part.getProperty("start");
    if (!tag) return `{${part.getProperties()[0]?.name ?? ""}}`;
    const type = checker.getTypeOfSymbol(tag);
    return `{${(type.isUnion() ? type.types : [type]).map((each) => each.value).sort()[0]}}`;
  }

  function shape(path, type, side) {
    if (!isObject(type)) return facts.add(`${side} ${path}: ${checker.typeToString(type)}`);
    if (isBuiltIn(type.symbol) && type.symbol.flags & ts.SymbolFlags.Interface) {
      const inner = type.objectFlags & ts.ObjectFlags.Reference && checker.getTypeArguments(type)[0];
      // To take a read-only list is to take more, and to give one is to give less.
      const name = type.symbol.name;
      if (name === "ReadonlyArray" || name === "Array") {
        if (name === (side === "takes" ? "ReadonlyArray" : "Array")) facts.add(`${side} ${path}: ${name}`);
        return value(`${path}[]`, inner, side);
      }
      return inner ? value(`${path}<${name}>`, inner, side) : facts.add(`${side} ${path}: ${name}`);
    }
    const fields = type.getProperties().filter((field) => !isBuiltIn(field));
    const needed = fields.filter((field) => !isOptional(field)).map(({ name }) => name);
    if (side === "takes" && fields.length > 0)
      facts.add(`takes ${path} with just {${needed.sort().join(", ")}}`);
    for (const field of fields) value(`${path}.${field.name}`, checker.getTypeOfSymbol(field), side);
    if (type.getStringIndexType()) value(`${path}[key]`, type.getStringIndexType(), side);
    for (const call of [...type.getCallSignatures(), ...type.getConstructSignatures()]) {
      const needs = call.getDeclaration().parameters.filter((each) => !each.questionToken).length;
      if (side === "gives") facts.add(`gives ${path}() with ${needs - (call.thisParameter ? 1 : 0)} needed`);
      for (const [index, parameter] of call.parameters.entries())
        value(`${path}(${index})`, checker.getTypeOfSymbol(parameter), side === "gives" ? "takes" : "gives");
      value(`${path}()`, call.getReturnType(), side);
    }
  }

  for (const symbol of exported.filter(({ flags }) => flags & ts.SymbolFlags.Value)) {
    const path = symbol.flags & ts.SymbolFlags.Class ? `new ${symbol.name}` : symbol.name;
    value(path, checker.getTypeOfSymbol(symbol), "gives");
  }
  return [...facts].sort();
}
