//! Interleaved timing. Contenders take short turns in a shuffled order, and each gets its median turn.

use std::fmt::Debug;
use std::hint::black_box;
use std::ops::Range;
use std::time::{Duration, Instant};

/// Makes the calls with these numbers, and says how long they took.
pub type Contender<'a> = Box<dyn FnMut(Range<usize>) -> Duration + 'a>;

#[derive(Clone, Copy)]
pub struct Pace {
    /// The fewest rounds, after one that is thrown away.
    pub rounds: usize,
    /// Further rounds are run until this much time has passed for each contender.
    pub budget: Duration,
}

impl Pace {
    /// The median time of a call, in microseconds, for each contender.
    pub fn race<const N: usize>(self, calls: usize, mut contenders: [Contender; N]) -> [f64; N] {
        let mut rng = fastrand::Rng::with_seed(0);
        let mut order: [usize; N] = std::array::from_fn(|at| at);
        let mut turns = [const { Vec::new() }; N];
        let started = Instant::now();
        let mut round = 0;
        while round <= self.rounds || started.elapsed() < self.budget * N as u32 {
            rng.shuffle(&mut order);
            for at in order {
                let took = contenders[at](round * calls..(round + 1) * calls);
                turns[at].push(took.as_secs_f64() * 1e6 / calls as f64);
            }
            round += 1;
        }
        turns.map(|mut turns| quantile(&mut turns[1..], 0.5))
    }
}

/// Times `call` alone, on what `prepare` gives it. Freeing the result counts, and a failure ends the race.
pub fn prepared<'a, S, T, E: Debug>(
    mut prepare: impl FnMut(usize) -> S + 'a,
    mut call: impl FnMut(&S) -> Result<T, E> + 'a,
) -> Contender<'a> {
    Box::new(move |numbers| turn(numbers, &mut prepare, &mut call).wall)
}

/// The same, for a call that waits for nothing.
pub fn computing<'a, S, T, E: Debug>(
    mut prepare: impl FnMut(usize) -> S + 'a,
    mut call: impl FnMut(&S) -> Result<T, E> + 'a,
) -> Contender<'a> {
    Box::new(move |numbers| turn(numbers, &mut prepare, &mut call).computing())
}

/// Times a call that waits for nothing on each of the inputs in turn, round and round.
pub fn over<'a, S, T, E: Debug>(
    inputs: &'a [S],
    mut call: impl FnMut(&'a S) -> Result<T, E> + 'a,
) -> Contender<'a> {
    computing(|number| &inputs[number % inputs.len()], move |input| call(input))
}

pub struct Turn {
    pub wall: Duration,
    /// That of the whole process.
    pub processor: Duration,
}

impl Turn {
    /// If the calls wait for nothing, any time off the processor went to other programs.
    pub fn computing(self) -> Duration {
        self.wall.min(self.processor)
    }
}

fn turn<S, T, E: Debug>(
    numbers: Range<usize>,
    prepare: impl FnMut(usize) -> S,
    mut call: impl FnMut(&S) -> Result<T, E>,
) -> Turn {
    let inputs: Vec<_> = numbers.clone().map(prepare).collect();
    let timed = |(number, input)| {
        at_depth(number * 37 % 128, &mut || {
            let started = Instant::now();
            black_box(call(black_box(input)).expect("a timed call failed"));
            started.elapsed()
        })
    };
    let before = processor_time();
    let wall = numbers.zip(&inputs).map(timed).sum();
    Turn { wall, processor: processor_time() - before }
}

fn processor_time() -> Duration {
    let mut time = libc::timespec { tv_sec: 0, tv_nsec: 0 };
    // SAFETY: the call only fills `time` in.
    assert_eq!(unsafe { libc::clock_gettime(libc::CLOCK_PROCESS_CPUTIME_ID, &mut time) }, 0);
    Duration::new(time.tv_sec as u64, time.tv_nsec as u32)
}

/// Gives each worker a thread and a full turn, so the time is that of a call at their joint throughput.
pub fn in_parallel<'a, W: Send + 'a, S: Sync, T, E: Debug>(
    workers: impl IntoIterator<Item = W>,
    mut prepare: impl FnMut() -> S + 'a,
    call: impl Fn(&mut W, &S) -> Result<T, E> + Sync + 'a,
) -> Contender<'a> {
    let mut workers: Vec<_> = workers.into_iter().collect();
    Box::new(move |numbers| {
        let inputs: Vec<Vec<S>> =
            workers.iter().map(|_| numbers.clone().map(|_| prepare()).collect()).collect();
        let started = Instant::now();
        std::thread::scope(|scope| {
            for (worker, inputs) in workers.iter_mut().zip(&inputs) {
                let call = &call;
                scope.spawn(move || {
                    for input in inputs {
                        black_box(call(worker, input).expect("a timed call failed"));
                    }
                });
            }
        });
        started.elapsed() / workers.len() as u32
    })
}

/// Curve arithmetic runs up to 20% faster or slower with the stack's position within a page.
#[inline(never)]
fn at_depth(depth: usize, call: &mut dyn FnMut() -> Duration) -> Duration {
    let padding = [0u8; 24];
    black_box(&padding);
    let took = if depth == 0 { call() } else { at_depth(depth - 1, call) };
    black_box(&padding);
    took
}

pub fn quantile(values: &mut [f64], fraction: f64) -> f64 {
    values.sort_by(f64::total_cmp);
    let at = (values.len() - 1) as f64 * fraction;
    values[at.floor() as usize].midpoint(values[at.ceil() as usize])
}

pub fn geometric_mean(values: &[f64]) -> f64 {
    values.iter().product::<f64>().powf(1.0 / values.len() as f64)
}

pub fn least(values: &[f64]) -> f64 {
    values.iter().copied().fold(f64::INFINITY, f64::min)
}
