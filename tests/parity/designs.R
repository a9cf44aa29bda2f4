# R's answers for several cluster columns, constraints, stimuli and choices: Rscript designs.R FOLDER OUT.csv
suppressPackageStartupMessages({ library(fixest); library(sandwich); library(estimatr) })
setFixest_notes(FALSE)
arguments <- commandArgs(trailingOnly = TRUE)
read <- function(name) read.csv(file.path(arguments[1], paste0(name, ".csv")))
results <- list()
record <- function(check, ...) {
  values <- list(...)
  for (statistic in names(values)) results[[length(results) + 1]] <<- data.frame(
    check = check, statistic = statistic, value = sprintf("%.13g", as.numeric(values[[statistic]])))
}
cr2 <- function(formula, d, columns, terms) {
  fits <- lapply(columns, function(column) {
    d$by <- d[[column]]
    lm_robust(formula, d, clusters = by, se_type = "CR2")
  })
  variances <- sapply(fits, \(fit) fit$std.error[terms]^2); df <- sapply(fits, \(fit) fit$df[terms])
  dim(variances) <- dim(df) <- c(length(terms), length(columns))
  list(estimate = coef(fits[[1]])[terms], std_error = sqrt(rowSums(variances)), df = rowSums(variances)^2 / rowSums(variances^2 / df))
}
record_cr2 <- function(check, ...) do.call(record, c(check, cr2(...)))

d <- read("crossed")
terms <- c("a1L1", "a1L2", "a2L1")
fit <- lm(score ~ a1 + a2 + model, d)
for (columns in list(c("model", "site"), c("model", "site", "name"))) {
  ways <- length(columns)
  record(paste("paper", ways), std_error = sqrt(diag(vcovCL(fit, cluster = d[columns], type = "HC1")))[terms])
  record(paste("cregg", ways), std_error = sqrt(diag(vcovCL(fit, cluster = d[columns], type = "HC0")))[terms])
  absorbed <- feols(score ~ a1 + a2 | model, d, vcov = vcov_cluster(reformulate(columns), vcov_fix = FALSE))
  record(paste("fixest", ways), std_error = se(absorbed), p_value = pvalue(absorbed))
  record_cr2(paste("cr2", ways), score ~ a1 + a2 + model, d, columns, terms)
}
record_cr2("one model", score ~ a1 + a2, d[d$model == "m0", ], c("site", "name"), terms)
record("stimulus means", mean = tapply(d$score, d$name, mean)[order(as.integer(sub("n", "", sort(unique(d$name)))))])

record_cr2("one model by site", score ~ a1 + a2, d[d$model == "m0", ], "site", terms)

slopes <- c("a1L1", "a1L2", "z")
record_cr2("slope None", price ~ a1 + z + model, d, "model", slopes)
record_cr2("slope log", log(price) ~ a1 + z + model, d, "model", slopes)
record_cr2("slope standardize", as.vector(scale(price)) ~ a1 + z + model, d, "model", slopes)
record_cr2("slope logit", qlogis(chance) ~ a1 + z + model, d, "model", slopes)
fit <- lm(score ~ a1 + a2 + z + site + model, d)
record("covariates", estimate = coef(fit)[terms], std_error = sqrt(diag(vcovCL(fit, cluster = d$model, type = "HC1")))[terms])
record("fixed models", std_error = sqrt(diag(vcovHC(fit, type = "HC3")))[terms])
record_cr2("matched", score ~ a1 + a2 + name, d, "name", terms)
record_cr2("matched in models", score ~ a1 + a2 + paste(model, site), d, c("model", "site"), terms)
fit <- glm(yes ~ a1 + z + model, binomial, d, control = list(epsilon = 1e-14))
fit <- update(fit, start = coef(fit))  # glm's weights are those of its last step but one
record("logistic classical", estimate = coef(fit)[slopes], std_error = sqrt(diag(vcov(fit)))[slopes])
record("logistic HC3", std_error = sqrt(diag(vcovHC(fit, type = "HC3")))[slopes])
record("logistic clustered", std_error = sqrt(diag(vcovCL(fit, cluster = d$model, type = "HC1")))[slopes])
d$working <- predict(fit) + residuals(fit, "working")
last <- lm_robust(working ~ a1 + z + model, d, weights = fit$weights, clusters = model, se_type = "CR2")
record("logistic CR2", std_error = last$std.error[slopes], df = last$df[slopes])

# a1 = L0 never occurs with a2 = L1. With this coding the coefficients p1, p2 and p3 are the three effects.
d <- d[!(d$a1 == "L0" & d$a2 == "L1"), ]
split <- (d$a1 == "L1") - (d$a1 == "L2")
d <- transform(d, p1 = 1 * (a1 == "L1"), p2 = 1 * (a1 == "L2"), p3 = 1 * (a2 == "L1"), p4 = (a2 == "L1") * split)
terms <- c("p1", "p2", "p3")
formula <- score ~ p1 + p2 + p3 + p4 + model
fit <- lm(formula, d)
record("constrained paper", estimate = coef(fit)[terms], std_error = sqrt(diag(vcovCL(fit, cluster = d$model, type = "HC1")))[terms])
record("constrained cregg", std_error = sqrt(diag(vcovCL(fit, cluster = d$model, type = "HC0")))[terms])
record("constrained fixest", std_error = se(feols(score ~ p1 + p2 + p3 + p4 | model, d, cluster = ~model))[terms])
record_cr2("constrained cr2", formula, d, "model", terms)
record("constrained HC3", std_error = sqrt(diag(vcovHC(lm(score ~ p1 + p2 + p3 + p4, d), type = "HC3")))[terms])

d <- read("choices")
record_cr2("choice", score ~ a1, d, "task", c("a1L1", "a1L2"))
record_cr2("choice means", score ~ 0 + a1, d, "task", c("a1L0", "a1L1", "a1L2"))
record_cr2("position", score ~ a1 + factor(position), d, "task", c("factor(position)2", "factor(position)3"))
chosen <- d[d$score == 1, ]
record("order", share = mean(tapply(chosen$a1, chosen$task, \(picks) length(unique(picks)) == 1)))

if (length(arguments) > 2) {
  d <- read.csv(arguments[3])
  d$task <- paste(d$job, d$task)
  fit <- feols(ranked_first ~ i(position) + race + gender | model, d, cluster = ~task)
  results <- list()
  record("ranking", estimate = coef(fit)[1:7], std_error = se(fit)[1:7])
}
write.csv(do.call(rbind, results), arguments[2], row.names = FALSE, quote = FALSE)
