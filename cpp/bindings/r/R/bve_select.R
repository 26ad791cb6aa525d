bve_select <- function(X, Y, n_components, n_steps = 10L, min_features = 5L) {
  if (is.null(dim(X))) {
    stop("X must be a matrix or data frame of samples by variables, and comes before Y.", call. = FALSE)
  }
  .Call(
    C_bve_select, as_doubles(X, "X"), as_doubles(Y, "Y"), as_count(n_components, "n_components"),
    as_count(n_steps, "n_steps"), as_count(min_features, "min_features")
  )
}

as_doubles <- function(values, name) {
  if (!is.factor(values) && !is.null(values) && length(dim(values)) <= 2L) {
    values <- as.matrix(values)
  }
  if (!is.numeric(values) || !is.matrix(values)) {
    stop(name, " must be a numeric vector, matrix or data frame.", call. = FALSE)
  }
  storage.mode(values) <- "double"
  values
}

as_count <- function(value, name) {
  if (!is.numeric(value) || !isTRUE(value >= 1 & value == floor(value))) {
    stop(name, " must be one whole number of at least 1, but is ", deparse(value)[1L], ".", call. = FALSE)
  }
  as.integer(min(value, .Machine$integer.max))
}
