# R's answers for several variants, curves, contrasts and intervals, on the bundled interviews.
# From the checkout: Rscript tests/from_r/make_model_answers.R
suppressMessages({ library(lme4); library(ordinal); library(nnet); library(emmeans); library(splines) })
options(contrasts = c("contr.sum", "contr.sum"))
d <- read.csv("varbrul_tree/data/examples/interviews.csv", stringsAsFactors = TRUE)
d$y <- d$deletion == "deleted"
d$rank <- ordered(d$variant, c("zero", "glottal", "stop"))
d$rating <- ordered(findInterval(d$duration, c(140, 165, 190, 220)))
absent <- subset(d, !(following == "pause" & variant == "zero"))
holed <- subset(d, !(morphology == "past" & style == "casual"))
topped <- subset(d, morphology != "semiweak" | variant == "stop")
tight <- glmerControl("bobyqa", tolPwrss = 1e-12)

fitted <- function(m) {
  table <- coef(summary(m))
  list(deviance = -2 * as.numeric(logLik(m)), beta = unname(table[, 1]), se = unname(table[, 2]))
}
variants <- function(formula, data) {
  m <- multinom(formula, data, trace = FALSE, maxit = 5000, reltol = 1e-15, Hess = TRUE)
  centring <- (diag(3) - 1 / 3)[1:2, 2:3]  # from a baseline to effects that sum to 0
  both <- kronecker(centring, diag(ncol(coef(m))))
  list(deviance = deviance(m), beta = c(centring %*% coef(m)),
       se = c(t(matrix(sqrt(diag(both %*% vcov(m) %*% t(both))), ncol = 2))))
}
means <- function(grid) {
  shown <- as.data.frame(confint(grid, type = "response"))
  pairs <- as.data.frame(pairs(grid))
  k <- ncol(shown)
  list(estimate = shown[[k - 4]], low = shown[[k - 1]], high = shown[[k]],
       difference = pairs$estimate, se = pairs$SE, p = pairs$p.value)
}
logistic <- glmer(y ~ following * style + morphology + scale(birth_year) + (1 | speaker), d, binomial, tight)
linear <- lmerTest::lmer(duration ~ following * sex + (1 | speaker), d, REML = FALSE)
slopes <- lm(duration ~ birth_year * morphology, d)
ordinal <- clmm(rating ~ following + style + (1 | speaker), data = d)
several <- multinom(variant ~ following + style, d, trace = FALSE, reltol = 1e-15)
shares <- emmeans(several, ~ following | variant, df = Inf)
intervals <- function(m) unname(confint(m, "theta_", quiet = TRUE)[1:2, ])
drop <- function(smaller, larger) 2 * as.numeric(logLik(larger) - logLik(smaller))
intercepts <- lmer(duration ~ style + (1 | speaker) + (1 | word), d, REML = FALSE)

answers <- list(
  multinomial = variants(variant ~ following + style + birth_year, transform(d, birth_year = (birth_year - 1975) / 10)),
  absent = variants(variant ~ following + style, absent)["deviance"],
  holed = list(deviance = deviance(multinom(variant ~ morphology * style, holed, trace = FALSE, maxit = 5000, reltol = 1e-15))),
  ordinal = fitted(clm(rating ~ following * style, data = d)),
  ordinal_mixed = fitted(ordinal),
  ordinal_slope = fitted(clmm(rank ~ style + (1 + style | speaker) + (1 | word), data = d))["deviance"],
  topped = list(deviance = -2 * suppressWarnings(clm(rank ~ morphology + style, data = topped))$logLik),
  proportional = nominal_test(clm(rank ~ following + style, data = d))$LRT[-1],
  curve = fitted(glmer(y ~ following + ns(birth_year, 3) + (1 | speaker), d, binomial, tight)),
  curve_by_sex = fitted(lm(duration ~ sex * ns(birth_year, 4), d)),
  bend = drop(glm(y ~ birth_year, binomial, d), glm(y ~ ns(birth_year, 3), binomial, d)),
  slope_on_interaction = fitted(lmer(duration ~ style * following + (1 + z1 + z2 | speaker), REML = FALSE,
    transform(d, z1 = model.matrix(~ style * following, d)[, 5], z2 = model.matrix(~ style * following, d)[, 6]),
    control = lmerControl("bobyqa")))["deviance"],
  slope_test = drop(intercepts, update(intercepts, ~ style + (1 + style | speaker) + (1 | word))),
  linear_intervals = intervals(intercepts),
  logistic_intervals = intervals(glmer(y ~ style + (1 | speaker) + (1 | word), d, binomial, tight)),
  speaker_errors = sqrt(c(attr(ranef(intercepts, condVar = TRUE)$speaker, "postVar"))),
  word_errors = sqrt(c(attr(ranef(intercepts, condVar = TRUE)$word, "postVar"))),
  means = list(
    logistic = means(emmeans(logistic, ~ following | style)),
    linear = means(emmeans(linear, ~ following, lmer.df = "satterthwaite")),
    slopes = means(emtrends(slopes, ~ morphology, "birth_year")),
    ordinal = means(emmeans(ordinal, ~ following)),
    multinomial = means(shares)[c("estimate", "difference", "se", "p")]
  )
)
jsonlite::write_json(answers, "tests/from_r/model_answers.json", digits = 9, auto_unbox = TRUE, pretty = TRUE)
