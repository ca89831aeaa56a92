"""SIMD vectors for Numba, which otherwise cannot be made to use integer dot products.

Vectors are LLVM's, so any width works on any processor. Only `dot` names instructions.
"""

import functools
import operator
from collections.abc import Callable
from typing import Any

from llvmlite import binding, ir
from numba import extending
from numba.core import cgutils, types
from numba.core.registry import cpu_target
from numba.extending import models, overload, register_model

LANES = 16

_FEATURES = cpu_target.target_context.codegen().magic_tuple()[2].split(",")
_VNNI_LANES = 16 if "+avx512vnni" in _FEATURES else 8 if "+avxvnni" in _FEATURES else 0

# The outputs that one `dot` covers. Four such sums must fit in the registers, beside the weights.
PANEL = 64 if _VNNI_LANES == 16 else 16
# Processors multiply unsigned by signed bytes, so inputs are stored this much too high.
OFFSET = 128
# AVX2 adds each pair of products in 16 bits, which a larger weight could overflow.
LARGEST_WEIGHT = 64

_I8, _I16, _I32, _F32 = ir.IntType(8), ir.IntType(16), ir.IntType(32), ir.FloatType()
_WORDS, _FLOATS = ir.VectorType(_I32, LANES), ir.VectorType(_F32, LANES)
Typed = tuple[Any, Callable[..., Any]]  # what an intrinsic gives: a signature and its code
intrinsic: Callable[[Callable[..., Typed]], Callable[..., Any]] = extending.intrinsic


class Vector(types.Type):
    def __init__(self, dtype: types.Type, lanes: int = LANES) -> None:
        self.dtype, self.lanes = dtype, lanes
        super().__init__(f"Vector({dtype}, {lanes})")


@register_model(Vector)
class _VectorModel(models.PrimitiveModel):
    def __init__(self, manager: Any, vector: Vector) -> None:
        element = manager.lookup(vector.dtype).get_value_type()
        super().__init__(manager, vector, ir.VectorType(element, vector.lanes))


Floats, Sums = Vector(types.float32), Vector(types.int32, PANEL)


def _address(context: Any, builder: Any, signature: Any, args: Any, of: ir.Type) -> Any:
    """A pointer to `args[0][args[1], args[2]]`, as a pointer to `of`."""
    kind = signature.args[0]
    array = context.make_array(kind)(context, builder, args[0])
    row, column = (context.cast(builder, args[i], signature.args[i], types.intp) for i in (1, 2))
    start = builder.mul(row, builder.extract_value(array.strides, 0))
    first = builder.gep(builder.bitcast(array.data, _I8.as_pointer()), [start])
    pointer = builder.gep(builder.bitcast(first, array.data.type), [column])
    return builder.bitcast(pointer, of.as_pointer())


def _call(builder: Any, name: str, result: ir.Type, *args: Any) -> Any:
    kind = ir.FunctionType(result, [arg.type for arg in args])
    return builder.call(cgutils.get_or_insert_function(builder.module, kind, name), args)


def _pick(builder: Any, vector: Any, lanes: Any, second: Any = None) -> Any:
    """The given lanes of one vector, or of two laid end to end."""
    mask = ir.Constant(ir.VectorType(_I32, len(lanes)), list(lanes))
    return builder.shuffle_vector(vector, second or vector, mask)


def _spread(builder: Any, scalar: Any, lanes: int) -> Any:
    one = builder.insert_element(ir.VectorType(scalar.type, 1)(None), scalar, _I32(0))
    return _pick(builder, one, [0] * lanes)


def _rounded(builder: Any, floats: Any) -> Any:
    """Floats under 2 ** 22 as the nearest integers, of which only the low bits are right."""
    return builder.bitcast(builder.fadd(floats, _FLOATS(1.5 * 2**23)), _WORDS)


@intrinsic
def load(_: Any, array: Any, row: Any, column: Any) -> Typed:
    """`array[row, column : column + LANES]`, as floats. Rows may be strided; columns may not.

    NumPy has no bfloat16, so here and in `store` an array of uint16 is taken to hold its bits.
    """

    def code(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        stored = context.get_value_type(Vector(array.dtype))
        vector = builder.load(_address(context, builder, signature, args, stored), align=1)
        if array.dtype == types.uint16:
            return builder.bitcast(builder.shl(builder.zext(vector, _WORDS), _WORDS(16)), _FLOATS)
        return builder.sitofp(vector, _FLOATS) if integers else vector

    integers = isinstance(array.dtype, types.Integer)
    return Floats(array, row, column), code


@intrinsic
def store(_: Any, array: Any, row: Any, column: Any, vector: Any) -> Typed:
    """Write a vector from `array[row, column]` on. Floats are rounded to fit a narrower type."""

    def code(context: Any, builder: Any, signature: Any, args: Any) -> None:
        value = args[3]
        if array.dtype == types.int8:
            value = builder.trunc(_rounded(builder, value), ir.VectorType(_I8, LANES))
        elif array.dtype == types.uint16:
            bits = builder.bitcast(value, _WORDS)
            odd = builder.and_(builder.lshr(bits, _WORDS(16)), _WORDS(1))  # ties go to even
            bits = builder.add(builder.add(bits, odd), _WORDS(0x7FFF))
            value = builder.trunc(builder.lshr(bits, _WORDS(16)), ir.VectorType(_I16, LANES))
        builder.store(value, _address(context, builder, signature, args, value.type), align=1)

    return types.none(array, row, column, vector), code


@intrinsic
def interleave(_: Any, array: Any, row: Any, column: Any, vectors: Any) -> Typed:
    """Round four vectors to bytes, and write the first of each, then the second, and so on."""

    def code(context: Any, builder: Any, signature: Any, args: Any) -> None:
        words = _WORDS(0)
        for place, vector in enumerate(cgutils.unpack_tuple(builder, args[3])):
            byte = builder.and_(_rounded(builder, vector), _WORDS(0xFF))
            words = builder.or_(words, builder.shl(byte, _WORDS(8 * place)))
        builder.store(words, _address(context, builder, signature, args, _WORDS), align=1)

    return types.none(array, row, column, vectors), code


@intrinsic
def prefetch(_: Any, array: Any, row: Any, column: Any) -> Typed:
    """Start bringing `array[row, column]` into the second-level cache."""

    def code(context: Any, builder: Any, signature: Any, args: Any) -> None:
        pointer = _address(context, builder, signature, args, _I8)
        _call(builder, "llvm.prefetch.p0", ir.VoidType(), pointer, _I32(0), _I32(2), _I32(1))

    return types.none(array, row, column), code


@intrinsic
def splat(_: Any, number: Any) -> Typed:
    """The same float in every lane."""

    def code(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return _spread(builder, context.cast(builder, args[0], number, types.float32), LANES)

    return Floats(number), code


def _lanewise(emit: Callable[[Any, Any, Any], Any]) -> Any:
    @intrinsic
    def operation(_: Any, left: Any, right: Any) -> Typed:
        return Floats(Floats, Floats), lambda _, builder, __, args: emit(builder, *args)

    return operation


def _define(symbol: Any, instruction: str) -> None:
    operation = _lanewise(lambda b, x, y: getattr(b, instruction)(x, y, flags=["contract"]))

    @overload(symbol)
    def _(left: Any, right: Any) -> Any:
        def apply(left: Any, right: Any) -> Any:
            return operation(left, right)

        return apply if left == right == Floats else None


_define(operator.add, "fadd")
_define(operator.iadd, "fadd")
_define(operator.sub, "fsub")
_define(operator.mul, "fmul")


def _larger(builder: Any, x: Any, y: Any) -> Any:
    return builder.select(builder.fcmp_ordered(">", x, y), x, y)


def _across(combine: Callable[[Any, Any, Any], Any]) -> Any:
    """Reduce a vector to one float, by halving."""

    def code(_: Any, builder: Any, __: Any, args: Any) -> Any:
        x, lanes = args[0], LANES
        while lanes := lanes // 2:
            low, high = _pick(builder, x, range(lanes)), _pick(builder, x, range(lanes, 2 * lanes))
            x = combine(builder, low, high)
        return builder.extract_element(x, _I32(0))

    @intrinsic
    def reduce(_: Any, vector: Any) -> Typed:
        return types.float32(Floats), code

    return reduce


maximum = _lanewise(_larger)
largest = _across(_larger)
total = _across(lambda builder, x, y: builder.fadd(x, y))


@intrinsic
def exceeding(_: Any, vector: Any, limit: Any) -> Typed:
    """How many lanes are above the limit."""

    def code(_: Any, builder: Any, __: Any, args: Any) -> Any:
        above = builder.fcmp_ordered(">", args[0], _spread(builder, args[1], LANES))
        return builder.ctpop(builder.bitcast(above, _I16))

    return types.uint16(Floats, types.float32), code


@intrinsic
def totals(_: Any, a: Any, b: Any, c: Any, d: Any) -> Typed:
    """A vector that starts with the `total` of each of four, for the price of two."""

    def code(_: Any, builder: Any, __: Any, args: Any) -> Any:
        def fold(x: Any, y: Any, run: int) -> Any:
            halves = ([i for i in range(2 * LANES) if i // run % 2 == half] for half in (0, 1))
            return builder.fadd(*(_pick(builder, x, half, y) for half in halves))

        x = fold(fold(args[0], args[1], 8), fold(args[2], args[3], 8), 4)
        x = fold(x, x, 2)
        return fold(x, x, 1)

    return Floats(Floats, Floats, Floats, Floats), code


def _exp(builder: Any, x: Any) -> Any:
    """e to the power of floats that are at most 80, to about five digits."""
    power = _larger(builder, builder.fmul(x, _FLOATS(1.442695041)), _FLOATS(-100.0))
    whole = _call(builder, f"llvm.rint.v{LANES}f32", _FLOATS, power)
    rest, series = builder.fsub(power, whole), _FLOATS(0.0013333558)
    for term in 0.0096181291, 0.0555041087, 0.240226507, 0.6931471806, 1.0:  # ln(2)^n / n!
        series = _call(builder, f"llvm.fmuladd.v{LANES}f32", _FLOATS, series, rest, _FLOATS(term))
    exponent = builder.shl(builder.fptosi(whole, _WORDS), _WORDS(23))
    return builder.bitcast(builder.add(builder.bitcast(series, _WORDS), exponent), _FLOATS)


def _logistic(builder: Any, x: Any, scale: float = 1.0) -> Any:
    """`scale * sigmoid(scale * x)`."""
    power = builder.fmul(_larger(builder, x, _FLOATS(-20.0)), _FLOATS(-scale))
    return builder.fdiv(_FLOATS(scale), builder.fadd(_exp(builder, power), _FLOATS(1.0)))


def _mapped(emit: Callable[[Any, Any], Any]) -> Any:
    @intrinsic
    def function(_: Any, vector: Any) -> Typed:
        return Floats(Floats), lambda _, builder, __, args: emit(builder, args[0])

    return function


exp = _mapped(_exp)
sigmoid = _mapped(_logistic)
tanh = _mapped(lambda builder, x: builder.fsub(_logistic(builder, x, 2.0), _FLOATS(1.0)))


@intrinsic
def no_sums(_: Any) -> Typed:
    return Sums(), lambda *_: ir.VectorType(_I32, PANEL)(0)


def _dot(depth: int) -> Any:
    """Add to `sums` the products of `depth` input bytes with as many weights for each output.

    The inputs start at `inputs[row, column]`; a row of `weights` is [inputs / 4, PANEL, 4].
    Every instruction set gives exactly the same integers.
    """
    lanes = _VNNI_LANES or 8

    def code(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        emit = _vnni if _VNNI_LANES else _avx2 if "+avx2" in _FEATURES else _portable
        inputs = _address(context, builder, signature, args, _I32)
        start = builder.mul(args[2], args[2].type(PANEL))
        place = types.none(*signature.args[3:5], types.intp), (args[3], args[4], start)
        weights = _address(context, builder, *place, ir.VectorType(_I8, 4 * lanes))

        def at(pointer: Any, index: int) -> Any:
            return builder.load(builder.gep(pointer, [_I32(index)]), align=1)

        fours = [_spread(builder, at(inputs, four), lanes) for four in range(depth // 4)]
        xs, count = [builder.bitcast(x, weights.type.pointee) for x in fours], PANEL // lanes
        parts = [
            emit(
                builder,
                _pick(builder, args[5], range(part * lanes, (part + 1) * lanes)),
                [(x, at(weights, four * count + part)) for four, x in enumerate(xs)],
            )
            for part in range(count)
        ]
        while len(parts) > 1:
            pairs = zip(parts[::2], parts[1::2], strict=True)
            parts = [_pick(builder, a, range(2 * a.type.count), b) for a, b in pairs]
        return parts[0]

    @intrinsic
    def dot(_: Any, inputs: Any, row: Any, at: Any, weights: Any, panel: Any, sums: Any) -> Typed:
        return Sums(inputs, row, types.intp, weights, panel, Sums), code

    return dot


dot = _dot(4)
coarse_dot = _dot(8)  # a quarter faster on AVX2, but right only for inputs below 128
_Factors = list[tuple[Any, Any]]  # inputs and weights, with four bytes of each for every sum


def _vnni(builder: Any, sums: Any, factors: _Factors) -> Any:
    name = f"llvm.x86.avx512.vpdpbusd.{32 * _VNNI_LANES}"
    for x, w in factors:
        if binding.llvm_version_info < (22,):  # until then, its bytes were typed as words
            x, w = builder.bitcast(x, sums.type), builder.bitcast(w, sums.type)
        sums = _call(builder, name, sums.type, sums, x, w)
    return sums


def _avx2(builder: Any, sums: Any, factors: _Factors) -> Any:
    halves = ir.VectorType(_I16, 16)
    each = (_call(builder, "llvm.x86.avx2.pmadd.ub.sw", halves, x, w) for x, w in factors)
    pairs = functools.reduce(builder.add, each)
    return builder.add(sums, _call(builder, "llvm.x86.avx2.pmadd.wd", sums.type, pairs, halves(1)))


def _portable(builder: Any, sums: Any, factors: _Factors) -> Any:
    def neighbours(x: Any) -> list[Any]:
        return [_pick(builder, x, range(first, x.type.count, 2)) for first in (0, 1)]

    for x, w in factors:
        halves = ir.VectorType(_I16, x.type.count)
        pairs = builder.add(
            *neighbours(builder.mul(builder.zext(x, halves), builder.sext(w, halves)))
        )
        pairs = builder.sext(pairs, ir.VectorType(_I32, pairs.type.count))
        sums = builder.add(sums, builder.add(*neighbours(pairs)))
    return sums
