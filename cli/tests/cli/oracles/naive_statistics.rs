//! The paired t-test and Holm's correction, from their definitions.

use std::f64::consts::FRAC_2_PI;

/// The chance that Student's t is further from zero than `t`, by the finite series for a whole
/// number of degrees of freedom.
fn two_sided_p(t: f64, freedom: usize) -> f64 {
    let angle = (t.abs() / (freedom as f64).sqrt()).atan();
    let (sin, cos) = angle.sin_cos();
    let (mut sum, mut term) = (0.0, cos.powi(freedom as i32 % 2));
    for power in (freedom % 2..freedom - 1).step_by(2) {
        sum += term;
        term *= cos * cos * (power + 1) as f64 / (power + 2) as f64;
    }
    1.0 - if freedom % 2 == 1 { FRAC_2_PI * (angle + sin * sum) } else { sin * sum }
}

/// The 95% interval of a mean, and the p-value of its difference from zero.
#[derive(Debug, Clone, Copy)]
pub struct TTest {
    pub low: f64,
    pub high: f64,
    pub p: f64,
}

/// The mean of values in units of 1e-9.
pub fn mean_of_units(values: &[i64]) -> Option<f64> {
    (!values.is_empty()).then(|| values.iter().sum::<i64>() as f64 / 1e9 / values.len() as f64)
}

/// Tests changes in units of 1e-9, if at least two differ.
pub fn t_test(changes: &[i64]) -> Option<TTest> {
    changes.iter().find(|&&change| change != changes[0])?;
    let (mean, freedom) = (mean_of_units(changes)?, changes.len() - 1);
    let squares: f64 = changes.iter().map(|&change| (change as f64 / 1e9 - mean).powi(2)).sum();
    let error = (squares / (freedom * changes.len()) as f64).sqrt();
    let (mut critical, mut step) = (0.0, 8.0);
    while step > 1e-9 {
        if two_sided_p(critical + step, freedom) > 0.05 {
            critical += step;
        }
        step /= 2.0;
    }
    let p = two_sided_p(mean / error, freedom);
    Some(TTest { low: mean - critical * error, high: mean + critical * error, p })
}

/// Holm's correction of `p`, which is one of `family`.
pub fn holm(p: f64, family: &[f64]) -> f64 {
    let corrected = |&own: &f64| own * family.iter().filter(|&&other| other >= own).count() as f64;
    family.iter().filter(|&&other| other <= p).map(corrected).fold(0.0, f64::max).min(1.0)
}
