//! FEEL's numbers: decimals of 34 digits, with halves rounded to even.

use std::f64::consts::LOG10_2;

use num_bigint::{BigInt, BigUint};
use num_rational::BigRational;
use rulelens_model::Number;

const PRECISION: i32 = 34;

#[derive(Clone, Copy)]
pub enum Rounding {
    Floor,
    Ceiling,
    Up,
    Down,
    HalfUp,
    HalfDown,
    HalfEven,
}

pub fn round(number: &Number, places: i32, rounding: Rounding) -> Number {
    let scaled = &number.abs() * &Number::power_of_ten(places);
    let (lower, is_negative) = (scaled.floor(), *number < Number::ZERO);
    let rest = &scaled - &lower;
    let beside_half = (&rest + &rest).cmp(&Number::ONE);
    let is_away = match rounding {
        Rounding::Floor => is_negative,
        Rounding::Ceiling => !is_negative,
        Rounding::Up => true,
        Rounding::Down => false,
        Rounding::HalfUp => beside_half.is_ge(),
        Rounding::HalfDown => beside_half.is_gt(),
        Rounding::HalfEven => beside_half.is_gt() || beside_half.is_eq() && !is_even(&lower),
    };
    let magnitude = &if is_away { scaled.ceil() } else { lower } * &Number::power_of_ten(-places);
    if is_negative { -&magnitude } else { magnitude }
}

pub fn is_even(number: &Number) -> bool {
    number.checked_div(&2.into()).is_some_and(|half| half.is_integer())
}

/// `None` for a number too large or too small to hold.
pub fn fit(number: Number) -> Option<Number> {
    // Most numbers are amounts with a few decimal places, which machine words can vouch for.
    if number.to_i64().is_some() || (&number * &1_000_000.into()).to_i64().is_some() {
        return Some(number);
    }
    let ratio = number.to_big();
    let digits = Digits::of(ratio.numer().magnitude(), ratio.denom().magnitude(), PRECISION);
    digits.to_number(number < Number::ZERO)
}

/// A whole number times a power of ten. Unlike a fraction, it is multiplied without seeking common divisors.
struct Digits(BigUint, i32);

impl Digits {
    /// The quotient, rounded to this many digits.
    fn of(dividend: &BigUint, divisor: &BigUint, digits: i32) -> Self {
        let ten_to = |power: i32| BigUint::from(10_u8).pow(power.max(0).unsigned_abs());
        let limit = ten_to(digits);
        // The count of bits gives that of digits to within one or two.
        let mut exponent =
            ((dividend.bits() as f64 - divisor.bits() as f64 - 1.0) * LOG10_2).floor() as i32 + 1 - digits;
        loop {
            let (dividend, divisor) = (dividend * ten_to(-exponent), divisor * ten_to(exponent));
            let quotient = &dividend / &divisor;
            if quotient < limit {
                let beside_half = ((dividend - &quotient * &divisor) * 2_u8).cmp(&divisor);
                let is_up = beside_half.is_gt() || beside_half.is_eq() && quotient.bit(0);
                return Self(quotient + u8::from(is_up), exponent);
            }
            exponent += 1;
        }
    }

    fn is_in_range(&self) -> bool {
        self.1.unsigned_abs() as usize + 2 * PRECISION as usize <= Number::MAX_DIGITS
    }

    fn to_number(&self, is_negative: bool) -> Option<Number> {
        let whole = Number::from(BigRational::from(BigInt::from(self.0.clone())));
        let magnitude = self.is_in_range().then(|| &whole * &Number::power_of_ten(self.1))?;
        Some(if is_negative { -&magnitude } else { magnitude })
    }
}

pub fn from_float(float: f64) -> Option<Number> {
    Number::parse(&format!("{float:e}"))
}

/// A fractional power has the precision of a float.
pub fn power(base: &Number, exponent: &Number) -> Option<Number> {
    const GUARDED: i32 = PRECISION + 20;
    let Some(whole) = exponent.to_i64() else { return from_float(base.to_f64().powf(exponent.to_f64())) };
    let (ratio, one, count) = (base.to_big(), BigUint::from(1_u8), whole.unsigned_abs());
    let (above, below) = (ratio.numer().magnitude(), ratio.denom().magnitude());
    if *base == Number::ZERO && whole != 0 {
        return (whole > 0).then_some(Number::ZERO);
    }
    let factor = if whole < 0 { Digits::of(below, above, GUARDED) } else { Digits::of(above, below, GUARDED) };
    let mut result = Digits(one.clone(), 0);
    for bit in (0..u64::BITS - count.leading_zeros()).rev() {
        let (times, shift) = if count >> bit & 1 == 1 { (&factor.0, factor.1) } else { (&one, 0) };
        let rounded = Digits::of(&(&result.0 * &result.0 * times), &one, GUARDED);
        result = Some(Digits(rounded.0, rounded.1 + 2 * result.1 + shift)).filter(Digits::is_in_range)?;
    }
    let rounded = Digits::of(&result.0, &one, PRECISION);
    Digits(rounded.0, rounded.1 + result.1).to_number(*base < Number::ZERO && count % 2 == 1)
}

pub fn square_root(number: &Number) -> Option<Number> {
    let mut root = from_float(number.to_f64().sqrt())?;
    // Each of Newton's steps doubles the 15 digits of the float.
    for _ in (0..2).filter(|_| *number != Number::ZERO) {
        root = (&root + &number.checked_div(&root)?).checked_div(&2.into())?;
    }
    fit(root)
}
