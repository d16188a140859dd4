# One job in R, given as JSON; prints its CPU seconds. Reading the file is not counted.

suppressMessages({ library(party); library(lme4) })
job <- jsonlite::fromJSON(commandArgs(trailingOnly = TRUE)[1], simplifyVector = TRUE)
d <- read.csv(job$file, na.strings = "")
for (name in job$factors) d[[name]] <- factor(d[[name]])
y <- d[[job$response]]
set.seed(1)

# The bare loop: draw, grow, predict the whole table, score. No ranking and no report.
party_loop <- function() {
  controls <- ctree_control(mincriterion = 1 - job$alpha)
  classes <- if (is.factor(y)) split(seq_along(y), y)[order(-table(y))]
  for (i in seq_len(job$times)) {
    predictors <- job$predictors
    if (length(job$speaker)) {
      pools <- lapply(job$groups, function(levels) unique(d[[job$speaker]][d[[job$category]] %in% levels]))
      drawn <- d[[job$speaker]] %in% unlist(lapply(pools, function(p) sample(p, length(p) %/% 2 + 5)))
      small <- classes[[2]][drawn[classes[[2]]]]
      rows <- c(small, sample(classes[[1]][drawn[classes[[1]]]], length(small)))
      predictors <- sample(predictors, length(predictors) - i %% 4)
    } else if (is.factor(y)) {
      rows <- unlist(Map(function(r, share) sample(r, round(share * length(r))), classes, job$shares))
    } else {
      rows <- sample(nrow(d), floor(job$shares[1 + i %% 2] * nrow(d)))
      predictors <- sample(predictors, floor(job$shares[1 + i %/% 2 %% 2] * length(predictors)))
    }
    predicted <- predict(ctree(reformulate(predictors, job$response), d[rows, ], controls = controls), newdata = d)
    score <- if (is.factor(y)) mean(tapply(predicted == y, y, mean)) else mean((predicted - y)^2)
  }
}

glm_loop <- function() {
  log_odds <- predict(glm(as.formula(job$formula), binomial, d))
  unit <- d[[job$unit]]
  for (i in seq_len(job$times)) {
    d[[job$response]] <- rbinom(nrow(d), 1, plogis(log_odds + rnorm(nlevels(unit), 0, 0.55)[unit]))
    glm(as.formula(job$formula), binomial, d)
  }
}

package <- c(glmmTMB = "glmmTMB", ranger = "ranger", clmm = "ordinal")[job$kind]
if (!is.na(package)) invisible(suppressWarnings(loadNamespace(package)))  # loading is not counted
if (job$kind == "clmm") d[[job$response]] <- ordered(y, job$order)
if (job$kind == "tmb") {  # compiling is not counted
  invisible(file.copy(file.path(job$folder, c("multinomial.R", "multinomial.cpp")), tempdir()))
  setwd(tempdir())
  source("multinomial.R")
}

options(contrasts = c("contr.sum", "contr.poly"), warn = -1)
seconds <- system.time(suppressMessages(switch(job$kind,
  party = party_loop(),
  glm = glm_loop(),
  clmm = ordinal::clmm(as.formula(job$formula), data = d),
  tmb = multinomial(reformulate(job$predictors, job$response), d, job$groups),
  glmmTMB = glmmTMB::glmmTMB(as.formula(job$formula), d, binomial),
  ranger = ranger::ranger(reformulate(job$predictors, job$response), d, num.trees = 500,
    importance = "permutation", num.threads = 1),
  glmer = glmer(as.formula(job$formula), d, binomial),
  lmer = for (i in seq_len(job$times)) lmer(as.formula(job$formula), d, REML = FALSE)
)))
cat("\n", seconds[["user.self"]] + seconds[["sys.self"]])
