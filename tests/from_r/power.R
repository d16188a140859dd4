# Power by a plain loop of simulate and two glmer fits, for tests/planning. From the top of the
# checkout:
#   Rscript tests/from_r/power.R
# It needs lme4 and jsonlite. Tokens are counted up into cells, which changes no test.

suppressMessages(library(lme4))
options(contrasts = c("contr.sum", "contr.poly"))
STUDIES <- 500
set.seed(1)

quiet_fit <- function(formula, cells) {
  control <- glmerControl(optimizer = "bobyqa", calc.derivs = FALSE)
  suppressMessages(glmer(formula, cells, binomial, control = control))
}

power <- function(cells, responses, smaller, larger) {
  p <- sapply(responses, function(response) {
    cells$y <- response
    drop <- 2 * (logLik(quiet_fit(larger, cells)) - logLik(quiet_fit(smaller, cells)))
    pchisq(as.numeric(drop), 1, lower.tail = FALSE)
  })
  list(studies = STUDIES, significant = sum(p < 0.05))
}

# The interviews as a pilot, with men 0.6 log-odds above women and the mean log-odds unchanged.
d <- read.csv("varbrul_tree/data/examples/interviews.csv", stringsAsFactors = TRUE)
cells <- aggregate(cbind(hits = deletion == "deleted", n = 1) ~ speaker + sex + style, d, sum)
cells$y <- cbind(cells$hits, cells$n - cells$hits)
pilot <- quiet_fit(y ~ style + sex + (1 | speaker), cells)
beta <- fixef(pilot)
beta[1] <- beta[1] + (beta[["sex1"]] + 0.3) * mean(ifelse(d$sex == "female", 1, -1))
beta[["sex1"]] <- -0.3
responses <- simulate(pilot, STUDIES, newparams = list(beta = beta, theta = getME(pilot, "theta")))
from_pilot <- power(cells, responses, y ~ style + (1 | speaker), y ~ style + sex + (1 | speaker))
from_pilot$speaker_sd <- getME(pilot, "theta")[[1]]
from_pilot$estimate <- abs(2 * fixef(pilot)[["sex1"]])

# No data: 12 speakers with 20 tokens in each context, at 30% and 40%. The SD of speakers is 0.8,
# and that of their own effects 0.5.
cells <- expand.grid(speaker = factor(1:12), x = c(-0.5, 0.5))
ends <- qlogis(c(0.3, 0.4))
truth <- list(beta = c(mean(ends), diff(ends)), theta = c(0.8, 0, 0.5))
responses <- suppressMessages(simulate(
  ~ x + (1 + x | speaker), STUDIES,
  newdata = cells, newparams = truth, family = binomial, weights = rep(20, nrow(cells))
))
as_counts <- function(share) cbind(round(20 * share), 20 - round(20 * share))
within <- power(cells, lapply(responses, as_counts), y ~ (1 | speaker), y ~ x + (1 | speaker))

answers <- list(from_pilot = from_pilot, within = within)
jsonlite::write_json(answers, "tests/from_r/power.json", auto_unbox = TRUE, digits = 6, pretty = TRUE)
