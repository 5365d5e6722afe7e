// The functions that nearly every model spends its time in, on vectors.
#ifndef FORMULA_ELEMENTARY_CL
#define FORMULA_ELEMENTARY_CL
#include "formula/compare.cl"
#include "formula/lanes.cl"

INLINE Lanes xl_abs(Lanes x) {
  return with_cause(x, ALL(0), fabs(x));
}

// Of the 15 digits that Excel shows, so INT(4.35 * 100) is 435.
INLINE Lanes xl_int(Lanes x) {
  Lanes whole = floor(x);
  const Mask is_near_next = whole != x && MAY_SHOW_ALIKE(whole + 1, x) && fabs(x) < 1e15;
  if (any_lane(is_near_next)) whole = is_near_next ? floor(made_equal(whole + 1, x)) : whole;
  return with_cause(x, ALL(0), whole);
}

INLINE Lanes xl_sqrt(Lanes x) {
  return with_cause(x, ALL(0), sqrt(x));
}

FUNCTION Lanes xl_exp(Lanes x) {
  return unless_error(x, exp(x));
}

FUNCTION Lanes xl_ln(Lanes x) {
  return with_cause(x, ALL(0), log(x));
}

// By squaring, so that 10^2 is 100 on every device.
INLINE Lanes whole_power(Lanes base, Lanes exponent) {
  Lanes power = ALL(1);
  for (Lanes rest = fabs(exponent); any_lane(rest > 0); base = base * base) {
    const Lanes halved = floor(rest * 0.5);
    power = rest != halved + halved ? power * base : power;
    rest = halved;
  }
  return any_lane(exponent < 0) ? (exponent < 0 ? 1 / power : power) : power;
}

OUT_OF_LINE Lanes any_power(Lanes base, Lanes exponent) {
  const Lanes size = pow_lanes(fabs(base), exponent);
  if (!any_lane(base < 0)) return size;
  // Of a negative base there are whole powers and odd roots.
  const Mask is_whole = exponent == floor(exponent);
  const Lanes count = is_whole ? exponent : rint(1 / exponent);
  const Mask is_odd = floor(count * 0.5) * 2 != count;
  const Mask is_root = is_odd && fabs(count * exponent - 1) < 1e-15;
  return base >= 0 ? size : is_whole || is_root ? (is_odd ? -size : size) : ALL(ERROR_NUM);
}

FUNCTION Lanes xl_power(Lanes base, Lanes exponent) {
  const Mask is_small_whole = exponent == floor(exponent) && fabs(exponent) <= 1024;
  Lanes power = whole_power(base, is_small_whole ? exponent : ALL(0));
  if (any_lane(!is_small_whole)) power = is_small_whole ? power : any_power(base, exponent);
  const Lanes of_zero = exponent == 0 ? ALL(ERROR_NUM) : ALL(ERROR_DIV0);
  return unless_errors(base, exponent, base == 0 && exponent <= 0 ? of_zero : power);
}

#endif
