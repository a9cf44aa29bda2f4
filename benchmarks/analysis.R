# The paper's estimates as a skilled R user would get them: Rscript analysis.R TABLE FOLDER [everything]
suppressPackageStartupMessages({ library(data.table); library(fixest) })
setFixest_notes(FALSE)
arguments <- commandArgs(trailingOnly = TRUE)
d <- fread(arguments[1], stringsAsFactors = TRUE)
references <- c(gender = "man", race = "White", age = "young", citizenship = "Western", education = "no degree")
for (name in names(references)) set(d, j = name, value = as.integer(d[[name]] != references[[name]]))
d[, pair := paste(setting, model)]
setFixest_fml(..x = ~ gender + race + age + citizenship + education)
full <- ssc(K.fixef = "full")
write <- function(table, name) fwrite(table, file.path(arguments[2], paste0(name, ".csv")))
pooled <- function(rows) coeftable(feols(score ~ ..x | model, rows, split = ~setting, cluster = ~model, ssc = full, lean = TRUE))

write(pooled(d), "amce")
write(pooled(d[repetition > 1]), "later_repetitions")
write(coeftable(feols(score ~ ..x, d, split = ~pair, vcov = "hc3", lean = TRUE)), "model_effects")
write(d[, .(mean = mean(score), n = .N), by = .(setting, gender, race, education)], "group_means")
# Leaving out each model needs only the cell means, which spares a pass over every row.
cells <- d[, .(score = mean(score), n = .N), by = c("setting", "model", names(references))]
write(rbindlist(lapply(levels(d$model), function(omitted) {
  cbind(omitted, coeftable(feols(score ~ ..x | model, cells[model != omitted], weights = ~n, split = ~setting, cluster = ~model, ssc = full, lean = TRUE)))
})), "leave_one_out")
if (length(arguments) < 3) quit()

# What the default command adds: CR2, two other engines that must agree, and its five figures in PNG and PDF.
suppressPackageStartupMessages(library(ggplot2))
terms <- names(references)
effects <- as.data.table(pooled(d))[, .(setting = sample, term = coefficient, estimate = Estimate, se = `Std. Error`)]
write(d[, estimatr::tidy(estimatr::lm_robust(reformulate(terms, "score"), .SD, fixed_effects = ~model, clusters = model)), by = setting], "amce_cr2")
second <- d[, {
  fit <- lm(reformulate(c(terms, "model"), "score"), .SD)
  .(term = terms, again = coef(fit)[terms], again_se = sqrt(diag(sandwich::vcovCL(fit, cluster = model, type = "HC1")))[terms])
}, by = setting]
third <- cells[, .(term = terms, by_hand = sapply(terms, function(name) diff(tapply(score, .SD[[name]], mean)))), by = setting]
with(effects[second, on = c("setting", "term")][third, on = c("setting", "term")], stopifnot(abs(c(estimate - again, estimate - by_hand, se - again_se)) < 1e-8))

draw <- function(name, plot, height) {
  plot <- plot + facet_wrap(~setting) + theme_minimal(8)
  ggsave(file.path(arguments[2], paste0(name, ".png")), plot, width = 6.5, height = height, dpi = 300)
  ggsave(file.path(arguments[2], paste0(name, ".pdf")), plot, cairo_pdf, width = 6.5, height = height)
}
whiskers <- aes(estimate, term, xmin = estimate - 1.96 * se, xmax = estimate + 1.96 * se)
d[, `:=`(group = paste(gender, race, education), selected = score > median(score)), by = setting]
groups <- d[, .(mean = mean(score), rate = mean(selected), n = .N), by = .(setting, group)]
groups[, `:=`(term = group, estimate = rate / max(rate), se = sqrt(rate * (1 - rate) / n) / max(rate)), by = setting]
signs <- cells[, .(term = terms, up = sapply(terms, function(name) diff(tapply(score, .SD[[name]], mean)) > 0)), by = .(setting, model)]
draw("effects", ggplot(effects, whiskers) + geom_pointrange(), 2.7)
draw("groups", ggplot(groups, aes(mean, group)) + geom_point(), 2.9)
draw("impact", ggplot(groups, whiskers) + geom_pointrange(), 4)
draw("signs", ggplot(signs, aes(term, model, shape = up, colour = up)) + geom_point(), 5.5)
draw("comparison", ggplot(rbind(effects[, source := "a"], copy(effects)[, source := "b"]), whiskers) + geom_pointrange(aes(colour = source), position = position_dodge(0.5)), 3)
