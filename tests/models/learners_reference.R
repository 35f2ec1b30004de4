# Prints the values in test_elastic_net.py, test_selection.py, test_survival_trees.py, and in
# tests/evaluation/test_assumptions.py and test_textbook.py. Run from the repository's root.
suppressMessages({library(survival); library(glmnet); library(rpart); library(riskRegression); library(prodlim)})
show <- function(name, ...) cat(name, paste(signif(c(...), 7), collapse = ", "), "\n")
g <- transform(read.csv("assets/gbsg.csv"), age40 = as.numeric(age <= 40))
in_training <- g$pid %in% read.csv("assets/textbook_training.csv")$pid
train <- g[in_training, ]; test <- g[!in_training, ]
terms <- c("age40", "hormon", "meno", "size", "grade", "nodes", "pgr", "er")
x <- as.matrix(train[terms]); y <- Surv(train$rfstime, train$status); lambda <- exp(-3.886169)
net <- function(...) as.vector(coef(glmnet(x, y, "cox", lambda = lambda, thresh = 1e-14, ...)))
for (alpha in c(1, 0.5, 0)) show(paste("alpha", alpha), net(alpha = alpha))
show("weighted", net(alpha = 0.5, penalty.factor = c(1, 1, 0, 1, 1, 4, 1, 1)))
pilot <- coxph(y ~ ridge(x, theta = 1, scale = TRUE), ties = "breslow")
w <- 1 / abs(coef(pilot) * apply(x, 2, sd) * sqrt(399 / 400))
show("adaptive", as.vector(coef(glmnet(x, y, "cox", lambda = 0.004 * mean(w), penalty.factor = w, thresh = 1e-14))))
show("largest penalty", glmnet(x, y, "cox")$lambda[1])
# cv.glmnet's definition, but with coxph's likelihood: its own differs by 0.004 on these data.
likelihood <- function(rows, b) coxph(y[rows] ~ x[rows, ], init = b, iter.max = 0, ties = "breslow")$loglik[1]
deviance <- rowSums(sapply(0:4, function(fold) {
  rows <- seq_len(400) %% 5 != fold
  path <- coef(glmnet(x[rows, ], y[rows], "cox", lambda = c(0.1, 0.05, 0.02, 0.005), thresh = 1e-14))
  apply(as.matrix(path), 2, function(b) 2 * (likelihood(rows, b) - likelihood(1:400, b)))
})) / sum(train$status)
show("deviance less the first", deviance - deviance[1])

cox <- function(names, data = train) coxph(reformulate(names, "Surv(rfstime, status)"), data, ties = "breslow")
for (size in 1:7) {
  subsets <- combn(terms, size, simplify = FALSE)
  cat("best", subsets[[which.max(sapply(subsets, function(s) cox(s)$loglik[2]))]], "\n")
}
show("three", coef(cox(c("hormon", "nodes", "pgr"))))
kept <- terms; dropped <- c()
while (length(kept)) { z <- abs(coef(summary(cox(kept)))[, "z"]); dropped <- c(dropped, kept[which.min(z)]); kept <- kept[-which.min(z)] }
cat("backward drops", dropped, "\n")
kept <- c()
while (length(kept) < 8) {
  start <- if (length(kept)) coef(cox(kept))
  left <- setdiff(terms, kept)
  score <- sapply(left, function(s) coxph(reformulate(c(kept, s), "Surv(rfstime, status)"), train, ties = "breslow", init = c(start, 0))$score)
  kept <- c(kept, left[which.max(score)])
}
cat("forward adds", kept, "\n")

tree <- rpart(Surv(rfstime, status) ~ hormon + meno + size + grade + nodes + pgr + er + age, train, cp = 0.02, minbucket = 2)
leaf <- function(d) factor(predict(tree, d)); curves <- survfit(y ~ leaf(train)); times <- c(1, 3, 5) * 365.25
by_leaf <- matrix(summary(curves, times, extend = TRUE)$surv, 3)
linear <- function(b) t(summary(survfit(coxph(reformulate(terms, "Surv(rfstime, status)"), train, ties = "breslow", init = b, iter.max = 0), test, ctype = 1), times)$surv)
risks <- list(cox = 1 - linear(coef(cox(terms))), lasso = 1 - linear(net(alpha = 1)), tree = 1 - t(by_leaf[, leaf(test)]))
scores <- Score(risks, Hist(rfstime, status) ~ 1, test, times = times, metrics = "brier", null.model = FALSE)$Brier$score
for (m in names(risks)) show(paste("brier", m), scores$Brier[scores$model == m])

d <- read.csv("tests/data/target.csv"); d$size <- factor(d$size_20_50 + 2 * d$size_over_50)
show("cox.zph", cox.zph(coxph(Surv(time, event) ~ age + size + grade_3 + nodes + hormone, d, ties = "breslow"))$table[, "chisq"])
for (name in c("age", "nodes")) {
  k <- unique(quantile(d[[name]], c(0.05, 0.35, 0.65, 0.95)))
  bends <- Hmisc::rcspline.eval(d[[name]], knots = k)
  fit <- coxph(Surv(time, event) ~ bends + age + size + grade_3 + nodes + hormone, d, ties = "breslow")
  at <- seq_len(ncol(bends)); show(paste("spline", name), coef(fit)[at] %*% solve(vcov(fit)[at, at], coef(fit)[at]))
}
