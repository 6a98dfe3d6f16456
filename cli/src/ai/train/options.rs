//! The options of `twenty48 ai train`, and the recipes that fill in those left out.

use std::path::{Path, PathBuf};

use clap::{ValueEnum, value_parser};
use twenty48_core::Tile;
use twenty48_engines::Instructions;
use twenty48_learn::{Design, Fitting, Method, Tuple};

#[derive(clap::Args)]
pub struct Arguments {
    /// The weights file to write
    #[arg(long, value_name = "FILE")]
    pub out: PathBuf,
    /// The settings that fill in the options left out [default: the checkpoint's, or server]
    #[arg(long, value_enum, ignore_case = true)]
    recipe: Option<Recipe>,
    /// Train until it has learned from this many moves in all, such as 500M or 10G; 0 only packs the checkpoint
    #[arg(long, value_name = "COUNT", value_parser = parse_count)]
    moves: Option<u64>,
    /// Prune the weights file to this size, such as 1.5MB
    #[arg(long, value_name = "BYTES", value_parser = parse_size)]
    max_size: Option<u64>,
    /// The cells of each table, as hex digits row by row, such as 012345,456789
    #[arg(long, value_delimiter = ',', num_args = 1..)]
    tuples: Option<Vec<Tuple>>,
    /// The starting value of every board. A high one makes training explore, which helps only in a long run [default: 0]
    #[arg(long, value_name = "POINTS")]
    optimism: Option<u32>,
    /// The largest tile that the network judges, 2048 to 16384. On a board with a larger one, a search halves the big tiles
    #[arg(long, value_name = "TILE", value_parser = parse_tile)]
    largest_tile: Option<Tile>,
    /// The learning rate, above 0 and up to 1
    #[arg(long, default_value = "1", value_parser = parse_rate)]
    rate: f32,
    /// How many times a lost game is restarted from its middle
    #[arg(long, value_name = "COUNT", value_parser = value_parser!(u32).range(..=100))]
    restarts: Option<u32>,
    /// Fit the forecasts once training ends, to this many playouts of each stretch of a game, such as 200. With --moves 0
    /// and no checkpoint, this fits the weights file as it is [default: no fit]
    #[arg(long, value_name = "PLAYOUTS", value_parser = value_parser!(u32).range(1..=10_000))]
    fit: Option<u32>,
    /// The checkpoint file, which training saves to and resumes from [default: FILE.checkpoint]
    #[arg(long, value_name = "PATH")]
    checkpoint: Option<PathBuf>,
    /// The time between checkpoints
    #[arg(long, value_name = "SECONDS", default_value_t = 300)]
    pub checkpoint_every: u32,
    /// How many threads train, up to 1024 [default: one for each core]
    #[arg(long, value_parser = value_parser!(u16).range(1..=1024))]
    threads: Option<u16>,
    /// A number that picks the games: on one thread, the same seed gives the same network
    #[arg(long, default_value_t = 0)]
    pub seed: u64,
}

#[derive(Clone, Copy, ValueEnum)]
enum Recipe {
    /// Eight 6-tuples and a baseline, trained by drills and pruned to 25 MB, like the program's own network
    Large,
    /// Four 6-tuples, pruned to 25 MB: weaker than large, in half the memory
    Server,
    /// Four 5-tuples, pruned to 1.5 MB: the handheld's built-in network
    Handheld,
}

struct Defaults {
    tuples: &'static [&'static str],
    /// Whether the network has a baseline and is trained by drills. Drills do not work without a baseline.
    baseline: bool,
    largest_tile: u32,
    restarts: u32,
    moves: u64,
    max_bytes: u64,
}

impl Defaults {
    fn tuples(&self) -> Vec<Tuple> {
        self.tuples.iter().map(|tuple| tuple.parse().expect("a recipe's tuples are valid")).collect()
    }
}

impl Recipe {
    fn defaults(self) -> Defaults {
        match self {
            Self::Large => Defaults {
                tuples: &["012456", "478569", "012345", "234569", "01259a", "347856", "134756", "01489a"],
                baseline: true,
                largest_tile: 16384,
                restarts: 0,
                moves: 2_500_000_000,
                max_bytes: 25_000_000,
            },
            Self::Server => Defaults {
                baseline: false,
                tuples: &["012345", "456789", "012456", "45689a"],
                largest_tile: 8192,
                restarts: 2,
                moves: 3_500_000_000,
                max_bytes: 25_000_000,
            },
            Self::Handheld => Defaults {
                baseline: false,
                tuples: &["01234", "47856", "01245", "48956"],
                largest_tile: 4096,
                restarts: 0,
                moves: 300_000_000,
                max_bytes: 1_500_000,
            },
        }
    }
}

impl Arguments {
    /// The design of a new network.
    pub fn new_design(&self) -> Design {
        self.applied_to(Design {
            tuples: self.defaults().tuples(),
            optimism: 0,
            baseline: self.defaults().baseline,
            largest_tile: Tile::new(self.defaults().largest_tile).expect("a recipe's tile is valid"),
        })
    }

    /// The design that the options ask for when resuming a checkpoint. If they name no recipe, this selects the recipe
    /// that the checkpoint is like.
    pub fn resumed_design(&mut self, saved: &Design) -> Design {
        let named = self.recipe.map(Recipe::defaults);
        let (tuples, baseline) =
            named.map_or_else(|| (saved.tuples.clone(), saved.baseline), |named| (named.tuples(), named.baseline));
        let alike = if saved.baseline {
            Recipe::Large
        } else if saved.tuples == Recipe::Handheld.defaults().tuples() {
            Recipe::Handheld
        } else {
            Recipe::Server
        };
        self.recipe.get_or_insert(alike);
        self.applied_to(Design { tuples, baseline, ..*saved })
    }

    fn defaults(&self) -> Defaults {
        self.recipe.unwrap_or(Recipe::Server).defaults()
    }

    fn applied_to(&self, design: Design) -> Design {
        Design {
            tuples: self.tuples.clone().unwrap_or(design.tuples),
            optimism: self.optimism.unwrap_or(design.optimism),
            largest_tile: self.largest_tile.unwrap_or(design.largest_tile),
            baseline: design.baseline,
        }
    }

    pub fn method(&self) -> Method {
        let restarts = self.restarts.unwrap_or(self.defaults().restarts);
        Method { rate: self.rate, drills: self.defaults().baseline, restarts, instructions: Instructions::best() }
    }

    pub fn fitting(&self) -> Option<Fitting> {
        Some(Fitting {
            playouts: self.fit?.try_into().ok()?,
            seed: self.seed,
            threads: self.threads().try_into().ok()?,
        })
    }

    /// Whether the options leave the network as it is, so that a fit needs no checkpoint.
    pub fn only_fits(&self) -> bool {
        let repacks = self.max_size.is_some() || self.largest_tile.is_some() || self.checkpoint.is_some();
        let redesigns = self.recipe.is_some() || self.tuples.is_some() || self.optimism.is_some();
        self.moves == Some(0) && !repacks && !redesigns
    }

    pub fn moves(&self) -> u64 {
        self.moves.unwrap_or(self.defaults().moves)
    }

    pub fn max_bytes(&self) -> usize {
        self.max_size.unwrap_or(self.defaults().max_bytes).try_into().unwrap_or(usize::MAX)
    }

    pub fn threads(&self) -> usize {
        self.threads.map_or_else(|| std::thread::available_parallelism().map_or(1, usize::from), usize::from)
    }

    pub fn checkpoint(&self) -> PathBuf {
        self.checkpoint.clone().unwrap_or_else(|| with_ending(&self.out, ".checkpoint"))
    }
}

pub fn with_ending(path: &Path, ending: &str) -> PathBuf {
    let mut path = path.as_os_str().to_owned();
    path.push(ending);
    path.into()
}

fn parse_count(text: &str) -> Result<u64, &'static str> {
    with_prefix(text).ok_or("it must be a number, with k, M or G for thousands, millions or billions")
}

fn parse_size(text: &str) -> Result<u64, &'static str> {
    let text = text.trim();
    with_prefix(text.strip_suffix(['b', 'B']).unwrap_or(text)).ok_or("it must be a number of bytes, kB, MB or GB")
}

fn with_prefix(text: &str) -> Option<u64> {
    let text = text.trim().to_ascii_lowercase().replace('_', "");
    let prefixed = [('k', 1e3), ('m', 1e6), ('g', 1e9)].map(|(prefix, unit)| Some((text.strip_suffix(prefix)?, unit)));
    let (number, unit) = prefixed.into_iter().flatten().next().unwrap_or((&text, 1.0));
    let count = number.trim().parse::<f64>().ok()? * unit;
    (0.0..1e18).contains(&count).then_some(count.round() as u64)
}

fn parse_tile(text: &str) -> Result<Tile, &'static str> {
    text.trim().parse().ok().and_then(Tile::new).ok_or("it must be 2048, 4096, 8192 or 16384")
}

fn parse_rate(text: &str) -> Result<f32, &'static str> {
    text.trim().parse().ok().filter(|&rate| rate > 0.0 && rate <= 1.0).ok_or("it must be above 0 and at most 1")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn counts_and_sizes_are_read_as_people_write_them() {
        for text in ["1500000", "1_500_000", "1.5M", " 1.5 m ", "1500k", "1.5e6", "0.0015G"] {
            assert_eq!(parse_count(text), Ok(1_500_000), "{text}");
        }
        for text in ["1.5MB", "1.5 mb", "1500kB", "1500000 B", "1.5M"] {
            assert_eq!(parse_size(text), Ok(1_500_000), "{text}");
        }
        for text in ["", "M", "-1", "nan", "inf", "1e30", "1,5M", "2 moves"] {
            assert!(parse_count(text).is_err(), "{text}");
        }
    }
}
