# The paper's estimates as a skilled R user would get them: Rscript analysis.R TABLE FOLDER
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
