//! Powers, exponentials and logarithms that round as CPython's do on Linux.
//!
//! `libm`'s may be one off in the last place, which shows when a result is printed or rounded up. These work in twice
//! the precision and round once.

use core::f64::consts::LN_2;
use core::ops::{Add, Div, Mul};

/// The sum of a float and a far smaller one.
#[derive(Clone, Copy)]
struct Wide(f64, f64);

const WIDE_LN_2: Wide = Wide(LN_2, 2.319_046_813_846_299_6e-17);

impl Wide {
    fn of(number: f64) -> Self {
        Self(number, 0.0)
    }

    fn sum(a: f64, b: f64) -> Self {
        let sum = a + b;
        let from_b = sum - a;
        Self(sum, (a - (sum - from_b)) + (b - from_b))
    }

    /// For a result that is a normal float.
    fn exp(self) -> f64 {
        let twos = libm::rint(self.0 / LN_2);
        libm::ldexp(((self + WIDE_LN_2 * Self::of(-twos)).exp_minus_one() + Self::of(1.0)).0, twos as i32)
    }

    /// For a number within `LN_2` of zero: a short series for a 64th of it, then squared back up.
    fn exp_minus_one(self) -> Self {
        let small = Self(self.0 / 64.0, self.1 / 64.0);
        let series =
            (2..=11).rev().fold(Self::of(1.0), |sum, divisor| Self::of(1.0) + sum * small / Self::of(divisor.into()));
        (0..6).fold(small * series, |grown, _| grown * (grown + Self::of(2.0)))
    }

    /// For a positive, finite number: `libm`'s answer, improved by one step of Newton's method.
    fn ln(number: f64) -> Self {
        let (fraction, twos) = libm::frexp(number);
        let (fraction, twos) = if fraction < 0.75 { (fraction * 2.0, twos - 1) } else { (fraction, twos) };
        let guess = libm::log(fraction);
        let error = Self::of(fraction) * Self::of(-guess).exp_minus_one() + Self::of(fraction - 1.0);
        Self::of(guess) + error + WIDE_LN_2 * Self::of(twos.into())
    }
}

impl Add for Wide {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        let high = Self::sum(self.0, other.0);
        Self::sum(high.0, high.1 + self.1 + other.1)
    }
}

impl Mul for Wide {
    type Output = Self;

    fn mul(self, other: Self) -> Self {
        let halves = |number: f64| {
            let scaled = number * 134_217_729.0;
            let high = scaled - (scaled - number);
            (high, number - high)
        };
        let ((a, b), (c, d), product) = (halves(self.0), halves(other.0), self.0 * other.0);
        let lost = ((a * c - product) + a * d + b * c) + b * d;
        Self::sum(product, lost + (self.0 * other.1 + self.1 * other.0))
    }
}

impl Div for Wide {
    type Output = Self;

    fn div(self, other: Self) -> Self {
        let first = self.0 / other.0;
        Self::sum(first, (self + other * Self::of(-first)).0 / other.0)
    }
}

pub fn pow(base: f64, exponent: f64) -> f64 {
    if exponent == 2.0 {
        return base * base;
    }
    let rough = libm::pow(base, exponent);
    if !rough.is_normal() || base.abs() == 1.0 || exponent == 0.0 {
        return rough;
    }
    (Wide::ln(base.abs()) * Wide::of(exponent)).exp().copysign(rough)
}

pub fn exp(number: f64) -> f64 {
    let rough = libm::exp(number);
    if rough.is_normal() { Wide::of(number).exp() } else { rough }
}

pub fn log(number: f64) -> f64 {
    if number > 0.0 && number.is_finite() { Wide::ln(number).0 } else { libm::log(number) }
}

pub fn log2(number: f64) -> f64 {
    if number > 0.0 && number.is_finite() { (Wide::ln(number) / WIDE_LN_2).0 } else { libm::log2(number) }
}
