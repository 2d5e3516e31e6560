"""Explicit SIMD values for numba.

The grammar's inner loops run over a handful of states, too few for LLVM to vectorise by itself.
A `Lanes` value is 64 bytes of floats, which LLVM maps onto whatever registers the processor has.
Nothing checks bounds: arrays are padded with `padded`. After a change here, clear numba's cache.
"""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, models, register_model

from relsim_core.compiling import compiled

LANES = 16
"""Single-precision values in one `Lanes`; it holds half as many doubles."""
_FAST = ("reassoc", "contract", "nsz")

kernel = compiled(fastmath=set(_FAST), error_model="numpy")


def padded(size: Any) -> Any:
    """Round a size, or an array of sizes, up to whole `Lanes`."""
    return -(-size // LANES) * LANES


class Lanes(types.Type):
    def __init__(self, dtype: types.Float) -> None:
        self.dtype = dtype
        super().__init__(f"Lanes({dtype})")


@register_model(Lanes)
class _LanesModel(models.PrimitiveModel):
    def __init__(self, manager: Any, lanes: Lanes) -> None:
        element = manager.lookup(lanes.dtype).get_value_type()
        super().__init__(manager, lanes, ir.VectorType(element, LANES * 32 // lanes.dtype.bitwidth))


def _address(context: Any, builder: Any, signature: Any, arguments: Any) -> tuple[Any, Any]:
    array = signature.args[0]
    vector = context.get_value_type(Lanes(array.dtype))
    data = context.make_array(array)(context, builder, arguments[0]).data
    offset = context.cast(builder, arguments[1], signature.args[1], types.intp)
    return builder.bitcast(builder.gep(data, [offset]), vector.as_pointer()), vector


@intrinsic
def load(typing: Any, array: Any, offset: Any) -> Any:
    """The lanes from this flat offset into a contiguous array."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        address, vector = _address(context, builder, signature, arguments)
        return builder.load(address, align=4, typ=vector)

    return Lanes(array.dtype)(array, offset), generate


@intrinsic
def store(typing: Any, array: Any, offset: Any, lanes: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        builder.store(arguments[2], _address(context, builder, signature, arguments)[0], align=4)

    return types.void(array, offset, Lanes(array.dtype)), generate


@intrinsic
def spread(typing: Any, value: Any) -> Any:
    """One value in every lane."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        vector = context.get_value_type(signature.return_type)
        first = builder.insert_element(vector(ir.Undefined), arguments[0], cgutils.int32_t(0))
        return builder.shuffle_vector(first, first, ir.VectorType(cgutils.int32_t, vector.count)(None))

    return Lanes(value)(value), generate


@intrinsic
def times(typing: Any, x: Any, y: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.fmul(*arguments, flags=_FAST)

    return x(x, x), generate


@intrinsic
def add_product(typing: Any, base: Any, x: Any, y: Any) -> Any:
    """`base + x * y`."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.fadd(arguments[0], builder.fmul(*arguments[1:], flags=_FAST), flags=_FAST)

    return base(base, base, base), generate


@intrinsic
def total(typing: Any, lanes: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        vector = arguments[0].type
        name = f"llvm.vector.reduce.fadd.v{vector.count}f{lanes.dtype.bitwidth}"
        function_type = ir.FunctionType(vector.element, [vector.element, vector])
        reduce = cgutils.get_or_insert_function(builder.module, function_type, name)
        return builder.call(reduce, [vector.element(-0.0), arguments[0]], fastmath=_FAST)

    return lanes.dtype(lanes), generate
