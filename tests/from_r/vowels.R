# R's answers on the bundled vowels, for tests/phonetics. From the top of the checkout:
#   Rscript tests/from_r/vowels.R
# It needs car and jsonlite.

d <- read.csv("varbrul_tree/data/examples/vowels.csv", stringsAsFactors = TRUE)
z <- function(x, ...) ave(as.numeric(x), ..., FUN = function(x) as.vector(scale(x)))
is_out <- function(x, sds) abs(z(x, d$speaker, d$vowel)) > sds

some <- seq(1, nrow(d), by = 150)
normalised <- list(rows = some)
for (f in c("F1", "F2")) {
  normalised[[paste0(f, "_lobanov")]] <- z(d[[f]], d$speaker)[some]
  normalised[[paste0(f, "_nearey")]] <- (log(d[[f]]) - ave(log(d[[f]]), d$speaker))[some]
  normalised[[paste0(f, "_bark")]] <- (26.81 / (1 + 1960 / d[[f]]) - 0.53)[some]
}

out <- is_out(d$F1, 2.5) | is_out(d$F2, 2.5)
trimmed <- list(both = which(out), F1 = which(is_out(d$F1, 2.5)), F2_at_2 = which(is_out(d$F2, 2)))

# The study of examples/vowels.labbook.
kept <- transform(d[!out, ], F1 = z(F1, speaker), F2 = z(F2, speaker))
pair <- droplevels(subset(kept, vowel %in% c("LOT", "THOUGHT")))
speakers <- do.call(rbind, lapply(split(pair, pair$speaker), function(own) {
  test <- summary(manova(cbind(F1, F2) ~ vowel, own))$stats
  words <- aggregate(cbind(F1, F2, n = 1) ~ vowel + word, own, sum)
  of_words <- manova(cbind(F1, F2) / n ~ vowel, words, weights = 1 / (0.5 + 1 / n))
  data.frame(
    own[1, c("sex", "birth_year")],
    n = nrow(own), pillai = test[1, "Pillai"], p = test[1, "Pr(>F)"],
    adjusted_p = summary(of_words)$stats[1, "Pr(>F)"],
    distance = as.numeric(dist(aggregate(cbind(F1, F2) ~ vowel, own, mean)[-1])),
    pillai_adjusted = summary(lm(vowel == "LOT" ~ F1 + F2, own))$adj.r.squared
  )
}))
speakers$adjusted_p <- p.adjust(speakers$adjusted_p, "holm")
slope <- coef(lm(pillai ~ birth_year + sex, speakers))[["birth_year"]]

lot <- subset(d, vowel == "LOT" & speaker == "sim01")
outline <- car::dataEllipse(lot$F2, lot$F1, levels = 0.68, draw = FALSE, segments = 2000)

answers <- list(
  normalised = normalised, trimmed = trimmed, speakers = as.list(speakers), slope = slope,
  ellipse = list(F2 = range(outline[, 1]), F1 = range(outline[, 2]), sum = range(rowSums(outline)))
)
jsonlite::write_json(answers, "tests/from_r/vowels.json", auto_unbox = TRUE, digits = I(12), pretty = TRUE)
