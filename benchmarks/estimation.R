# The paper's set of estimates as a plain fixest loop. Prints the seconds taken, and two results as a check.
suppressPackageStartupMessages(library(fixest))
setFixest_notes(FALSE)
ratings <- read.csv(commandArgs(trailingOnly = TRUE)[1])
pooled <- function(rows) {
  coeftable(feols(score ~ gender + race + age + citizenship + education | model, rows, cluster = ~model, ssc = ssc(K.fixef = "full")))
}
elapsed <- system.time(results <- lapply(split(ratings, ratings$setting), function(rows) list(
  pooled = pooled(rows),
  own = lapply(split(rows, rows$model), \(part) coeftable(feols(score ~ gender + race + age + citizenship + education, part, vcov = "hc3"))),
  omitted = lapply(unique(rows$model), \(model) pooled(rows[rows$model != model, ])),
  later = pooled(rows[rows$repetition > 1, ]),
  groups = with(rows, tapply(score, list(gender, race, education), mean))
)))[["elapsed"]]
cat(elapsed, format(c(results$credit$omitted[[1]][1, 2], results$credit$own[[1]][2, 2]), digits = 12))
