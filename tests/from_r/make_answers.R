# R's answers on the bundled examples, for the tests. From the top of the checkout:
#   Rscript tests/from_r/make_answers.R
# It needs party, lme4 and jsonlite, and also writes two small R data files.

suppressMessages({ library(party); library(lme4) })
read <- function(name) {
  read.csv(file.path("varbrul_tree/data/examples", paste0(name, ".csv")), stringsAsFactors = TRUE)
}
d <- read("interviews")
d$y <- as.numeric(d$deletion == "deleted")
store <- read("department_store")
letters <- read("letters")

tree <- function(response) {
  predictors <- c("following", "morphology", "style", "sex", "birth_year")
  grown <- ctree(reformulate(predictors, response), d)
  leaves <- lapply(split(seq_len(nrow(d)), where(grown)), function(rows) c(length(rows), sum(rows)))
  list(predictors = predictors, leaves = unname(leaves),
       root_statistic = grown@tree$criterion$statistic[[grown@tree$psplit$variableID]])
}

tight <- list(rhobeg = 0.05, rhoend = 1e-9, maxfun = 1e5)
logistic <- function(f) {
  glmer(f, d, binomial, control = glmerControl("bobyqa", optCtrl = tight, tolPwrss = 1e-13,
                                               nAGQ0initStep = FALSE))
}
plain <- function() list(
  glm = glm(y ~ following + style + birth_year + following:style, binomial, d, epsilon = 1e-13),
  lm = lm(duration ~ following + style + birth_year + style:birth_year, d)
)
treatment <- lapply(plain(), function(m) {
  list(beta = unname(coef(m)), p = unname(coef(summary(m))[, 4]))
})
options(contrasts = c("contr.sum", "contr.poly"))
models <- lapply(c(plain(), list(
  glmer = logistic(y ~ following + style + (1 | speaker) + (1 | word)),
  glmer_slope = logistic(y ~ following + style + (1 + style | speaker)),
  lmer = lmer(duration ~ following + style + birth_year + (1 | speaker), d, REML = FALSE,
              control = lmerControl("bobyqa", optCtrl = tight))
)), function(m) {
  spread <- if (inherits(m, "merMod")) VarCorr(m)[sort(names(VarCorr(m)))] else list()
  list(deviance = -2 * as.numeric(logLik(m)), beta = unname(coef(summary(m))[, 1]),
       se = unname(coef(summary(m))[, 2]), fitted = unname(fitted(m)[1:5]),
       sd = I(as.numeric(unlist(lapply(spread, attr, "stddev")))))
})

# One variance for an intercept and a slope on -1 and 1 is an intercept per cell, with twice that.
d$x <- (seq_len(nrow(d)) - 1) %% 7 / 3
linear <- function(f) lmer(f, d, REML = FALSE, control = lmerControl("bobyqa", optCtrl = tight))
structures <- lapply(list(
  "deletion diagonal" = logistic(y ~ x + (1 + x || speaker)),
  "duration diagonal" = linear(duration ~ x + (1 + x || speaker))
), function(m) {
  sd <- as.numeric(unlist(lapply(VarCorr(m), attr, "stddev")))
  list(deviance = -2 * as.numeric(logLik(m)), parameters = attr(logLik(m), "df"),
       sd = sd)
})

figures <- function(test) unname(c(test$statistic, test$parameter, test$p.value))

simple <- list(
  chi_squared = figures(chisq.test(store$store, store$r)),
  yates = figures(chisq.test(store$emphasis, store$r)),
  welch = figures(t.test(duration ~ style, d)),
  one_sample = figures(t.test(d$duration, mu = 210)),
  correlation = cor(d$duration, d$birth_year),
  correlation_ratio = sqrt(summary(lm(duration ~ following, d))$r.squared),
  following_gvif = car::vif(glm(y ~ following + morphology + birth_year, binomial, d, epsilon = 1e-13))[1, 1]
)

letters$new <- letters$form == "new"
letters$t <- letters$year - 1525
curve <- function(f) glm(f, binomial, letters, epsilon = 1e-13)
line <- curve(new ~ clause + year)
change <- list(
  slope = coef(line)[["year"]], slope_se = coef(summary(line))["year", 2],
  quadratic_drop = deviance(line) - deviance(curve(new ~ clause + t + I(t^2))),
  quadratic_term = coef(curve(new ~ clause + t + I(t^2)))[["I(t^2)"]],
  rate_drop = deviance(line) - deviance(curve(new ~ clause * t)),
  sd = attr(VarCorr(glmer(new ~ clause + scale(t) + (1 | author), letters, binomial))$author, "stddev")[[1]],
  mixed_slope = fixef(glmer(new ~ clause + I(t / 100) + (1 | author), letters, binomial))[[3]] / 100
)

jsonlite::write_json(
  list(made_with = lapply(c(R = "base", party = "party", lme4 = "lme4"), packageDescription, fields = "Version"),
       trees = sapply(c("deletion", "variant", "duration"), tree, simplify = FALSE),
       models = models, treatment = treatment, structures = structures,
       simple = simple, change = change),
  "tests/from_r/answers.json", auto_unbox = TRUE, pretty = TRUE, digits = I(12)
)

kinds <- data.frame(
  code = c("null", "NA", NA, "\u00e9"), class = ordered(c("low", "high", "low", NA), c("low", "high")),
  count = c(1L, 2L, NA, 4L), flag = c(TRUE, FALSE, NA, TRUE)
)
saveRDS(store, "tests/from_r/store.rds")
save(kinds, store, file = "tests/from_r/two_frames.rda")


odd <- data.frame(
  s = c("p", "q", "p"), s = c("u", "v", "w"), text = as.character(c(NA, 2, 30)),
  day = as.Date("1990-04-11") + 0:2, check.names = FALSE
)
odd$z <- scale(c(1, 2, 3))
odd$sex <- structure(c(2, 1, 2), labels = c(male = 1, female = 2), class = "haven_labelled")
odd$age <- structure(c(999, 21, 40), labels = c(refused = 999), na_values = 999, class = "haven_labelled_spss")
odd$town <- iconv(c("S\u00e3o Paulo", "Bel\u00e9m", NA), "UTF-8", "latin1")
odd$parts <- list(1, 2:3, "a")
names(odd)[2] <- "s"
saveRDS(odd, "tests/from_r/odd.rds", compress = FALSE)
few <- data.frame(y = c(0, 1, 0, 1), x = c(1, 2, 4, 3))
model <- glm(y ~ x, binomial, few)
bytes <- as.raw(1:3)
save(few, model, bytes, file = "tests/from_r/workspace.RData")
