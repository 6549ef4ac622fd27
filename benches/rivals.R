# The R half of rivals.py. Answers each request on standard input with the seconds it took.
suppressMessages({ library(boot); library(coin) })

boot_interval <- function(kind, a, b, resamples, method) {
  values <- c(a, b)
  strata <- rep(1:2, c(length(a), length(b)))
  in_a <- seq_along(a)
  p99 <- function(x) quantile(x, 0.99, names = FALSE)
  statistic <- switch(kind,
    mean = function(x, i) sum(x[i]) / length(i),
    closure = function(x, i) sum(x[i]),
    median = function(x, i) median(x[i]),
    p99_difference = function(x, i) p99(x[i[in_a]]) - p99(x[i[-in_a]]))
  # Drawing all indices at once is faster than `simple = TRUE`, and scaled runs keep them small.
  run <- boot(values, statistic, resamples, strata = strata)
  if (method == "percentile") return(boot.ci(run, type = "perc")$percent[4:5])
  # Left to itself, boot.ci finds influence values by a slow regression.
  influence <- switch(kind, mean = a - mean(a), median = sign(a - median(a)), empinf(run, type = "jack"))
  boot.ci(run, type = "bca", L = influence)$bca[4:5]
}

boot_test <- function(kind, a, b, resamples) {
  in_a <- seq_along(a)
  # The first group's sum orders permutations as the mean difference does.
  run <- switch(kind,
    permutation = boot(c(a, b), function(x, i) sum(x[i[in_a]]), resamples, sim = "permutation"),
    sign_flip = boot(a, sum, resamples, sim = "parametric",
                     ran.gen = function(x, mle) x * (2 * (runif(length(x)) < 0.5) - 1)))
  min(1, 2 * (1 + min(sum(run$t <= run$t0), sum(run$t >= run$t0))) / (resamples + 1))
}

coin_test <- function(kind, a, b, resamples) {
  null <- approximate(nresample = resamples)
  if (kind == "permutation") {
    group <- factor(rep(1:2, c(length(a), length(b))))
    return(pvalue(oneway_test(c(a, b) ~ group, distribution = null)))
  }
  # Swapping each value with a zero flips the sign of their difference.
  side <- gl(2, length(a))
  pair <- gl(length(a), 1, 2 * length(a))
  pvalue(symmetry_test(c(a, numeric(length(a))) ~ side | pair, distribution = null))
}

read_sample <- function(name) {
  path <- file.path(commandArgs(trailingOnly = TRUE), name)
  readBin(path, "double", file.size(path) / 8)
}

set.seed(1)
requests <- file("stdin", "r")
while (length(line <- readLines(requests, n = 1))) {
  request <- scan(text = line, what = list(tool = "", kind = "", resamples = 0L, method = ""), quiet = TRUE)
  a <- read_sample("a")
  b <- read_sample("b")
  invisible(gc())
  start <- Sys.time()
  # boot.ci warns of the few resamples in a scaled run.
  answer <- suppressWarnings(with(request,
    if (tool == "coin") coin_test(kind, a, b, resamples)
    else if (method == "none") boot_test(kind, a, b, resamples)
    else boot_interval(kind, a, b, resamples, method)))
  cat(difftime(Sys.time(), start, units = "secs"), as.numeric(answer), "\n")
  flush(stdout())
}
