# Prints the values in test_measures.py. Run from the repository's root.
suppressMessages({library(survival); library(riskRegression); library(prodlim)})
d <- read.csv("tests/data/target.csv")
d$lp <- round(with(d, 0.008 * age + 0.3 * size_20_50 + 0.5 * size_over_50 + 0.3 * grade_3 + 0.06 * nodes - 0.3 * hormone), 6)
risk <- function(t) 1 - exp(-t / 7000 * exp(d$lp))
h <- 1800.5
d$r <- risk(h)
show <- function(name, ...) cat(name, format(c(...), digits = 9), "\n")
fit <- concordance(Surv(time, event) ~ r, d, reverse = TRUE); show("harrell", fit$concordance, sqrt(fit$var))
fit <- concordance(Surv(time, event) ~ r, d, reverse = TRUE, ymax = h); show("harrell to h", fit$concordance, sqrt(fit$var))
fit <- concordance(Surv(time, event) ~ r, d, reverse = TRUE, ymax = h, timewt = "n/G2"); show("uno", fit$concordance, sqrt(fit$var))
for (competing in c(FALSE, TRUE)) {
  # Every third row's event becomes a death from another cause.
  d$state <- d$event * ifelse(competing & seq_len(nrow(d)) %% 3 == 0, 2, 1)
  s <- Score(list(d$r), Hist(time, state) ~ 1, d, times = h, cause = 1, null.model = FALSE)
  show("brier", s$Brier$score$Brier, s$Brier$score$se); show("auc", s$AUC$score$AUC, s$AUC$score$se)
  times <- c(0.5, 1, 2, 3) * 600 + 0.5
  s <- Score(list(sapply(times, risk)), Hist(time, state) ~ 1, d, times = times, cause = 1, null.model = FALSE, metrics = "brier")
  b <- c(0, s$Brier$score$Brier); show("integrated", sum(diff(c(0, times)) * (b[-1] + b[-5]) / 2) / h)
  km <- summary(survfit(Surv(time, factor(state)) ~ 1, d), times = h); show("observed", km$pstate[2], km$std.err[2])
  long <- finegray(Surv(time, factor(state)) ~ ., cbind(d, id = seq_len(nrow(d))), etype = "1")
  fit <- coxph(Surv(fgstart, fgstop, fgstatus * (fgstop <= h)) ~ lp, long, weights = fgwt, cluster = id, ties = "breslow")
  show("slope", coef(fit), sqrt(vcov(fit)))
}
