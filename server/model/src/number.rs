//! Exact rational numbers that stay in machine words while they fit.

use std::cmp::Ordering;
use std::fmt;
use std::ops::{Add, Mul, Neg, Sub};
use std::sync::Arc;

use num_bigint::BigInt;
use num_rational::{BigRational, Rational64};
use num_traits::{CheckedAdd, CheckedDiv, CheckedMul, CheckedSub, One, Signed, ToPrimitive, Zero};

#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Number(Repr);

/// A number is `Big` only when it cannot be `Small`, so equal numbers have equal representations.
#[derive(Clone, PartialEq, Eq, Hash)]
enum Repr {
    Small(Rational64),
    Big(Arc<BigRational>),
}

/// Keeps negation and the checked operations on small numbers clear of `i64::MIN`.
const SMALL_LIMIT: u64 = 1 << 62;

impl Number {
    pub const ZERO: Self = Self(Repr::Small(Rational64::new_raw(0, 1)));
    pub const ONE: Self = Self(Repr::Small(Rational64::new_raw(1, 1)));
    /// The most digits that a written or computed number may have above and below its fraction bar.
    pub const MAX_DIGITS: usize = 1000;

    /// Reads `-12`, `+3.50`, `.5` or `1.5e3`. `None` for anything else, or past [`Self::MAX_DIGITS`].
    pub fn parse(text: &str) -> Option<Self> {
        if let Ok(whole) = text.parse::<i64>() {
            return Some(whole.into());
        }
        let (mantissa, exponent) = match text.split_once(['e', 'E']) {
            Some((mantissa, exponent)) => (mantissa, i64::from(exponent.parse::<i32>().ok()?)),
            None => (text, 0),
        };
        let unsigned = mantissa.strip_prefix(['-', '+']).unwrap_or(mantissa);
        let (whole, fraction) = unsigned.split_once('.').unwrap_or((unsigned, ""));
        let digits = || whole.bytes().chain(fraction.bytes());
        let length = whole.len() + fraction.len();
        if length == 0 || length + exponent.unsigned_abs() as usize > Self::MAX_DIGITS {
            return None;
        }
        if !digits().all(|digit| digit.is_ascii_digit()) {
            return None;
        }
        let shift = exponent - fraction.len() as i64;
        let magnitude = if length <= 18 && (-18..=0).contains(&shift) {
            let numerator = digits().fold(0, |sum, digit| sum * 10 + i64::from(digit - b'0'));
            Self(Repr::Small(Rational64::new(numerator, 10_i64.pow(-shift as u32))))
        } else {
            let numerator = BigInt::parse_bytes(&digits().collect::<Vec<u8>>(), 10)?;
            (BigRational::from(numerator) * BigRational::from(BigInt::from(10)).pow(shift as i32)).into()
        };
        Some(if mantissa.starts_with('-') { -&magnitude } else { magnitude })
    }

    /// Whether it is only for its size that [`Self::parse`] refuses the text.
    pub fn is_too_long(text: &str) -> bool {
        text.contains(|letter: char| letter.is_ascii_digit())
            && text.parse::<f64>().is_ok()
            && Self::parse(text).is_none()
    }

    /// `None` for a division by zero.
    pub fn checked_div(&self, divisor: &Self) -> Option<Self> {
        (*divisor != Self::ZERO).then(|| self.combine(divisor, Rational64::checked_div, |a, b| a / b))
    }

    pub fn abs(&self) -> Self {
        if *self < Self::ZERO { -self } else { self.clone() }
    }

    pub fn floor(&self) -> Self {
        match &self.0 {
            Repr::Small(small) => small.numer().div_euclid(*small.denom()).into(),
            Repr::Big(big) => big.floor().into(),
        }
    }

    pub fn ceil(&self) -> Self {
        -&(-self).floor()
    }

    /// To the nearest whole number, halves away from zero.
    pub fn round(&self) -> Self {
        if self.is_integer() { self.clone() } else { self.to_big().round().into() }
    }

    /// Ten to the given power.
    pub fn power_of_ten(exponent: i32) -> Self {
        BigRational::from(BigInt::from(10)).pow(exponent).into()
    }

    pub fn is_integer(&self) -> bool {
        match &self.0 {
            Repr::Small(small) => small.is_integer(),
            Repr::Big(big) => big.is_integer(),
        }
    }

    /// `None` unless it is whole and fits.
    pub fn to_i64(&self) -> Option<i64> {
        match &self.0 {
            Repr::Small(small) => small.is_integer().then(|| *small.numer()),
            Repr::Big(big) => big.is_integer().then(|| big.numer().to_i64()).flatten(),
        }
    }

    /// The nearest float, which never reverses the order of two numbers.
    pub fn to_f64(&self) -> f64 {
        match &self.0 {
            Repr::Small(small) => small.to_f64(),
            Repr::Big(big) => big.to_f64(),
        }
        .unwrap_or(f64::NAN)
    }

    /// Whether it has so few digits that floats keep it well apart from every other such number.
    pub fn is_short(&self) -> bool {
        matches!(&self.0, Repr::Small(small) if small.numer().unsigned_abs() < 1_000_000_000 && *small.denom() <= 10_000)
    }

    pub fn to_big(&self) -> BigRational {
        match &self.0 {
            Repr::Small(small) => BigRational::new_raw((*small.numer()).into(), (*small.denom()).into()),
            Repr::Big(big) => BigRational::clone(big),
        }
    }

    pub fn is_too_large(&self) -> bool {
        // A decimal digit takes just under 10/3 bits.
        let limit = Self::MAX_DIGITS as u64 * 10 / 3;
        matches!(&self.0, Repr::Big(big) if big.numer().bits().max(big.denom().bits()) > limit)
    }

    /// How many digits follow the decimal point; `None` when they never end, as for a third.
    pub fn decimal_places(&self) -> Option<u32> {
        let mut rest = self.to_big().denom().clone();
        let twos = rest.trailing_zeros().unwrap_or(0);
        rest >>= twos;
        let mut fives = 0;
        while (&rest % 5_u32).is_zero() {
            rest /= 5_u32;
            fives += 1;
        }
        rest.is_one().then(|| twos.max(fives) as u32)
    }

    /// Whole numbers need no common divisors, which are most of the cost of fractions.
    fn on_whole(&self, other: &Self, operation: impl Fn(i64, i64) -> Option<i64>) -> Option<Self> {
        Some(operation(self.to_i64()?, other.to_i64()?)?.into())
    }

    fn combine(
        &self,
        other: &Self,
        small: impl Fn(&Rational64, &Rational64) -> Option<Rational64>,
        big: impl Fn(BigRational, BigRational) -> BigRational,
    ) -> Self {
        if let (Repr::Small(a), Repr::Small(b)) = (&self.0, &other.0)
            && let Some(result) = small(a, b).and_then(Self::small)
        {
            return result;
        }
        big(self.to_big(), other.to_big()).into()
    }

    fn small(ratio: Rational64) -> Option<Self> {
        (ratio.numer().unsigned_abs() < SMALL_LIMIT && ratio.denom().unsigned_abs() < SMALL_LIMIT)
            .then_some(Self(Repr::Small(ratio)))
    }
}

impl From<i64> for Number {
    fn from(whole: i64) -> Self {
        Self::small(Rational64::new_raw(whole, 1)).unwrap_or_else(|| BigRational::from(BigInt::from(whole)).into())
    }
}

impl From<BigRational> for Number {
    fn from(big: BigRational) -> Self {
        let parts = big.numer().to_i64().zip(big.denom().to_i64());
        parts
            .and_then(|(numerator, denominator)| Self::small(Rational64::new_raw(numerator, denominator)))
            .unwrap_or_else(|| Self(Repr::Big(Arc::new(big))))
    }
}

impl Add for &Number {
    type Output = Number;

    fn add(self, other: Self) -> Number {
        self.on_whole(other, i64::checked_add)
            .unwrap_or_else(|| self.combine(other, Rational64::checked_add, |a, b| a + b))
    }
}

impl Sub for &Number {
    type Output = Number;

    fn sub(self, other: Self) -> Number {
        self.on_whole(other, i64::checked_sub)
            .unwrap_or_else(|| self.combine(other, Rational64::checked_sub, |a, b| a - b))
    }
}

impl Mul for &Number {
    type Output = Number;

    fn mul(self, other: Self) -> Number {
        self.on_whole(other, i64::checked_mul)
            .unwrap_or_else(|| self.combine(other, Rational64::checked_mul, |a, b| a * b))
    }
}

impl Neg for &Number {
    type Output = Number;

    fn neg(self) -> Number {
        match &self.0 {
            Repr::Small(small) => Number(Repr::Small(-small)),
            Repr::Big(big) => Number(Repr::Big(Arc::new(-&**big))),
        }
    }
}

impl Ord for Number {
    #[inline]
    fn cmp(&self, other: &Self) -> Ordering {
        match (&self.0, &other.0) {
            (Repr::Small(a), Repr::Small(b)) => {
                let cross = |x: &Rational64, y: &Rational64| i128::from(*x.numer()) * i128::from(*y.denom());
                cross(a, b).cmp(&cross(b, a))
            }
            _ => self.to_big().cmp(&other.to_big()),
        }
    }
}

impl PartialOrd for Number {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

/// A decimal where that is exact, otherwise a fraction such as `1/3`.
impl fmt::Display for Number {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(whole) = self.to_i64() {
            return write!(f, "{whole}");
        }
        let big = self.to_big();
        let Some(places @ 1..) = self.decimal_places() else { return write!(f, "{big}") };
        let scaled = (big.abs() * BigInt::from(10).pow(places)).to_integer();
        let digits = format!("{:0>width$}", scaled.to_string(), width = places as usize + 1);
        let (whole, fraction) = digits.split_at(digits.len() - places as usize);
        write!(f, "{}{whole}.{fraction}", if big.is_negative() { "-" } else { "" })
    }
}

impl fmt::Debug for Number {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn number(text: &str) -> Number {
        Number::parse(text).unwrap()
    }

    #[test]
    fn decimals_are_exact() {
        assert_eq!(&number("0.1") + &number("0.2"), number("0.3"));
        assert_eq!(number("-.050").to_string(), "-0.05");
        assert_eq!(number("1.5e3").to_string(), "1500");
        assert_eq!(Number::ONE.checked_div(&number("3")).unwrap().to_string(), "1/3");
        assert_eq!(Number::ONE.checked_div(&Number::ZERO), None);
    }

    #[test]
    fn numbers_outgrow_machine_words_and_come_back() {
        let large = number("9223372036854775807");
        let square = &large * &large;
        assert_eq!(square.to_string(), "85070591730234615847396907784232501249");
        assert_eq!(square.checked_div(&square), Some(Number::ONE));
        assert!(-&square < large && large < square);
    }

    #[test]
    fn rounding() {
        assert_eq!(["2.5", "-2.5", "2.4"].map(|text| number(text).round()), [3, -3, 2].map(Number::from));
        assert_eq!((number("-1.5").floor(), number("-1.5").ceil()), ((-2).into(), (-1).into()));
    }

    #[test]
    fn malformed_and_oversized_numbers_are_refused() {
        for text in ["", ".", "-", "1.2.3", "1_000", "--1", "1e", "1e99999", "NaN"] {
            assert_eq!(Number::parse(text), None, "{text}");
            assert_eq!(Number::is_too_long(text), text == "1e99999", "{text}");
        }
    }
}
