#include "differential/shapes.hpp"

#include <initializer_list>
#include <string_view>

namespace spry::differential {
namespace {

using Texts = std::vector<std::string>;

Texts split(std::string_view text, char separator = ' ') {
  Texts parts(1);
  for (const char letter : text) {
    if (letter == separator) {
      parts.emplace_back();
    } else {
      parts.back() += letter;
    }
  }
  return parts;
}

Texts either(std::string_view choices) { return split(choices, '|'); }

Texts operator+(Texts first, const Texts& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

/// Each text of the first, followed by each of the second.
Texts operator*(const Texts& first, const Texts& second) {
  Texts product;
  for (const std::string& left : first) {
    for (const std::string& right : second) product.push_back(left + ' ' + right);
  }
  return product;
}

Texts operator*(const Texts& first, std::string_view choices) { return first * either(choices); }

void add(Texts& to, std::initializer_list<Texts> more) {
  for (const Texts& texts : more) to.insert(to.end(), texts.begin(), texts.end());
}

/// Operations by how they may be combined. The rare ones are not tried in pairs.
struct Operations {
  Texts unary, binary, comparisons, ternary, rare_unary, rare_binary;
};

Operations integer_operations(Number number) {
  Operations ops = {
      split("SNegate Not SAbs SSign"),
      split("IAdd ISub IMul SDiv SRem SMod ShiftLeftLogical ShiftRightLogical ShiftRightArithmetic "
            "BitwiseAnd BitwiseOr BitwiseXor UMin UMax SMin SMax"),
      split("IEqual INotEqual ULessThan SLessThan ULessThanEqual SLessThanEqual UGreaterThan "
            "SGreaterThan UGreaterThanEqual SGreaterThanEqual"),
      split("UClamp SClamp")};
  if (number.kind == 'u') add(ops.binary, {split("UDiv UMod")});
  if (number.width == 32) ops.rare_unary = split("BitReverse BitCount FindILsb FindSMsb FindUMsb");
  return ops;
}

Operations float_operations(Number number) {
  Operations ops = {
      split("FNegate FAbs Floor Trunc"),
      split("FAdd FSub FMul FDiv FMin FMax NMin NMax"),
      split("FOrdEqual FUnordEqual FOrdNotEqual FUnordNotEqual FOrdLessThan FUnordLessThan "
            "FOrdGreaterThan FUnordGreaterThan FOrdLessThanEqual FUnordLessThanEqual "
            "FOrdGreaterThanEqual FUnordGreaterThanEqual"),
      split("FClamp NClamp Fma FMix SmoothStep"),
      split("Ceil Round RoundEven Fract FSign Sqrt InverseSqrt IsNan IsInf Normalize"),
      split("FRem FMod Step Reflect")};
  if (number.width == 32) add(ops.rare_unary, {{"QuantizeToF16"}});
  if (number.width == 64) return ops;
  add(ops.rare_unary, {split("Radians Degrees Sin Cos Tan Asin Acos Atan Sinh Cosh Tanh Asinh "
                             "Acosh Atanh Exp Log Exp2 Log2")});
  add(ops.rare_binary, {split("Pow Atan2")});
  return ops;
}

/// The conversions from one type to another, such as "SConvert:i16".
Texts conversions(Number from, Number to) {
  Texts ops;
  if (from.width == to.width && from.kind != to.kind) ops = {"Bitcast"};
  if ((from.kind == 'f') != (to.kind == 'f')) {
    add(ops, {to.kind == 'f'   ? split("ConvertSToF ConvertUToF")
              : to.kind == 'u' ? split("ConvertFToS ConvertFToU")
                               : split("ConvertFToS")});
  } else if (from.width != to.width) {
    ops = split(to.kind == 'f' ? "FConvert" : to.kind == 'u' ? "SConvert UConvert" : "SConvert");
  }
  for (std::string& op : ops) op += ':' + to.name();
  return ops;
}

void add_conversions(Shapes& shapes, Number from) {
  for (const Number middle : kNumbers) {
    const Texts first = conversions(from, middle);
    add(shapes.single, {first * "c"});
    const Texts uses =
        split(middle.kind == 'f' ? "FOrdEqual FMul" : "IEqual ULessThan SLessThan BitwiseAnd");
    add(shapes.nested, {uses * first * "x c"});
    for (const Number to : kNumbers) add(shapes.nested, {conversions(middle, to) * first * "x"});
  }
}

void add_bits(Shapes& shapes, Number number) {
  // Rules that track which bits may be set.
  const Texts bits = split("BitwiseAnd BitwiseOr BitwiseXor ShiftLeftLogical ShiftRightLogical");
  add(shapes.nested, {split("BitwiseAnd ShiftRightLogical") * bits * bits * "x c d e"});
  add(shapes.single, {(bits + split("IAdd ISub IMul")) * "x z|z x", split("SNegate Not") * "z"});
  // The opcode gives the signedness, and not the type.
  const Number other = {number.kind == 'u' ? 'i' : 'u', number.width};
  const Texts cast = conversions(number, other);
  const Operations own = integer_operations(number);
  const Operations others = integer_operations(other);
  add(shapes.nested,
      {cast * (own.binary * "x y|x c" + own.unary * "x"), others.unary * cast * "x",
       (others.binary + others.comparisons) * cast * "x" * (cast * "y" + either("c"))});
}

void add_logic(Shapes& shapes, const Operations& ops) {
  const Texts logic = split("LogicalAnd LogicalOr LogicalEqual LogicalNotEqual");
  const Texts negation = {"LogicalNot"};
  const Texts select = {"Select"};
  const Texts inner = logic * "p q|p t|t p" + negation * "p|q";
  const Texts tests = ops.comparisons * "x y|x c|c x";
  add(shapes.single, {logic * "p t|t p|p p|t u", negation * "t", select * "p|t" * "x x|x y|x c|c d",
                      select * "p" * "p q|q p|t q|q t|t u|p t|t p"});
  add(shapes.nested,
      {negation * (inner + tests), logic * inner * (inner + either("p|q|u")), logic * "p|u" * inner,
       logic * (ops.comparisons * "x y") * (ops.comparisons * "x y|y x"),
       split("LogicalAnd LogicalOr") * (ops.comparisons * "x c") * (ops.comparisons * "x d"),
       select * inner * "x y", negation * logic * "LogicalNot p q|p LogicalNot q",
       select * tests * "x y|y x|x c|c x|c d",
       select * "p|q" * "Select p x y x|Select p x c y|x Select p c y|x Select p y x",
       (ops.binary + ops.comparisons) *
           "Select p c d e|e Select p c d|Select p x c x|Select p c d Select p d c",
       ops.unary * "Select p c d"});
}

}  // namespace

Shapes shapes_for(Number number, uint32_t lanes) {
  const Operations ops = number.kind == 'f' ? float_operations(number) : integer_operations(number);
  const Texts outer = ops.binary + ops.comparisons;
  const Texts inner = ops.binary * "x c|c x|x y" + ops.unary * "x";
  const Texts unary = ops.unary + ops.rare_unary;
  Shapes shapes;
  add(shapes.single, {unary * "c", (outer + ops.rare_binary) * "c d|x c|c x|x x|x y",
                      ops.ternary * "c d e|x c d|c x d|c d x|x y c|x x y|x y y|x c y"});
  if (number.kind != 'f' && number.width == 32 && lanes == 1) {
    add(shapes.single, {split("BitFieldSExtract BitFieldUExtract") * "x c d|c d e",
                        split("BitFieldInsert") * "x y c d|c d e e"});
  }
  add(shapes.nested, {unary * inner, outer * inner * "d|x|y", outer * "d|x|y" * inner,
                      outer * (ops.unary * "x") * (ops.unary * "x|y")});
  for (const std::string& op : ops.rare_unary) {
    if (!op.starts_with("Is")) add(shapes.nested, {(ops.unary + Texts{op}) * op * "x"});
  }
  // Two operands with something in common, which may be factored out.
  for (const std::string& op : ops.binary) {
    add(shapes.nested, {outer * op * "x c" * op * "x d|y c", outer * op * "c x" * op * "c y|x d"});
  }
  if (number.kind != 'f') add_bits(shapes, number);
  add_logic(shapes, ops);
  add_conversions(shapes, number);
  return shapes;
}

}  // namespace spry::differential
