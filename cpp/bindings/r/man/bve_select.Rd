\name{bve_select}
\alias{bve_select}
\title{Backward variable elimination for PLS}
\description{
Removes, one at a time, the column without which a centred, unscaled SIMPLS
model has the lowest cross-validated RMSE. The folds are three contiguous blocks
of rows, or two if there are fewer than six rows.
}
\usage{
bve_select(X, Y, n_components, n_steps = 10L, min_features = 5L)
}
\arguments{
\item{X}{Samples by variables: a numeric matrix or data frame of at least four rows.}
\item{Y}{One target as a vector, or several as columns.}
\item{n_components}{The number of PLS components.}
\item{n_steps}{The most columns to remove. \code{Inf} runs down to \code{min_features}.}
\item{min_features}{The fewest columns to leave. It must be at least \code{n_components}.}
}
\value{
A list of \code{selected_indices}, the ascending columns (from 1) that are left
after the best step, and their \code{best_rmse}. That RMSE guided the search, so
it understates the error on new samples.
}
\examples{
set.seed(1)
X <- matrix(rnorm(60 * 12), 60)
bve_select(X, X[, 3] - X[, 7], n_components = 2, min_features = 2)
}
