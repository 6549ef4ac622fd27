//! Several statistics on the same resamples: tuples, arrays and vectors of estimators.

use crate::estimator::{output::Output, traits::Estimator};
use crate::plan::builder::Plan;
use crate::{alternative::Alternative, error::Error};

macro_rules! tuple {
    ($width:literal: $($member:ident $index:tt),*) => {
        impl<Data: ?Sized, $($member: Estimator<Data, Output = f64>),*> Estimator<Data> for ($($member,)*) {
            type Output = [f64; $width];

            fn estimate(&self, data: &Data) -> [f64; $width] {
                [$(self.$index.estimate(data)),*]
            }

            fn check(&self, data: &Data) -> Result<(), Error> {
                $(self.$index.check(data)?;)*
                Ok(())
            }

            fn plan<'e>(&'e self, data: &Data, plan: &mut Plan<'e, Data>) {
                $(self.$index.plan(data, plan);)*
            }

        }
    };
}
tuple!(2: A 0, B 1);
tuple!(3: A 0, B 1, C 2);
tuple!(4: A 0, B 1, C 2, D 3);
tuple!(5: A 0, B 1, C 2, D 3, E 4);
tuple!(6: A 0, B 1, C 2, D 3, E 4, F 5);
tuple!(7: A 0, B 1, C 2, D 3, E 4, F 5, G 6);
tuple!(8: A 0, B 1, C 2, D 3, E 4, F 5, G 6, H 7);

macro_rules! list {
    ($list:ty $(where const $n:ident)? => $output:ty, |$members:ident, $data:ident| $estimate:expr) => {
        impl<D: ?Sized, E: Estimator<D, Output = f64> $(, const $n: usize)?> Estimator<D> for $list {
            type Output = $output;

            fn estimate(&self, $data: &D) -> $output {
                let $members = self;
                $estimate
            }

            fn check(&self, data: &D) -> Result<(), Error> {
                self.iter().try_for_each(|member| member.check(data))
            }

            fn plan<'e>(&'e self, data: &D, plan: &mut Plan<'e, D>) {
                self.iter().for_each(|member| member.plan(data, plan));
            }

        }
    };
}
list!([E; N] where const N => [f64; N], |all, data| all.each_ref().map(|e| e.estimate(data)));
list!(Vec<E> => Vec<f64>, |all, data| all.iter().map(|e| e.estimate(data)).collect());

/// Lets a `Vec` hold statistics of different types, chosen at run time.
impl<D: ?Sized, O: Output> Estimator<D> for Box<dyn Estimator<D, Output = O> + '_> {
    type Output = O;

    fn estimate(&self, data: &D) -> O {
        (**self).estimate(data)
    }

    fn check(&self, data: &D) -> Result<(), Error> {
        (**self).check(data)
    }

    fn alternative(&self) -> Alternative {
        (**self).alternative()
    }

    fn plan<'e>(&'e self, data: &D, plan: &mut Plan<'e, D>) {
        (**self).plan(data, plan);
    }
}
