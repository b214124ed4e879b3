# Whichever series better predicts the other a few steps later. It needs the package jsonlite.
input <- file("stdin", open = "r")
while (length(line <- readLines(input, n = 1)) > 0) {
  request <- jsonlite::parse_json(line, simplifyVector = TRUE)
  x <- request$x
  y <- request$y
  lag <- request$parameters$lag
  if (length(x) < lag + 3 || sd(x) == 0 || sd(y) == 0) {
    reply <- list(confidence = 0, decided = FALSE, note = "The series are too short, or constant.")
  } else {
    forward <- abs(cor(head(x, -lag), tail(y, -lag)))
    backward <- abs(cor(head(y, -lag), tail(x, -lag)))
    reply <- list(confidence = forward - backward, forward = forward, backward = backward)
  }
  # Without digits = NA, jsonlite rounds to four places.
  cat(jsonlite::toJSON(reply, auto_unbox = TRUE, digits = NA, na = "null"), "\n", sep = "")
  flush(stdout())
}
