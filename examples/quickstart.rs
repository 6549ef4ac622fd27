//! One test, one interval and one posterior, on the sleep data of Cushny and Peebles (1905).

use reshuffle::prelude::*;

fn main() -> Result<(), reshuffle::Error> {
    // Hours that ten patients slept longer on one drug than on another.
    let gain = [1.2, 2.4, 1.3, 1.3, 0.0, 1.0, 1.8, 0.8, 4.6, 1.4];
    let helped = Count::new(gain.iter().filter(|&&hours| hours > 0.0).count() as u64, 10)?;

    println!("Could it be chance? {}", HypothesisTest::new(&gain, SignFlip).run(Mean)?);
    println!("How large a gain?   {:.2}", Bootstrap::new(&gain).run(Mean)?);
    println!("What share gains?   {:.2}", BetaBinomial::uniform().update(helped));
    Ok(())
}
