"""A multinomial regression for nnet or, since no R package fits our mixed one, for TMB."""

from collections.abc import Sequence

_BY_TMB = """
# Laplace's approximation, by the package TMB, which needs a compiler. Effects sum to 0 over the
# variants. A random effect is a row of Z times standard normal scores, scaled by L.
writeLines('#include <TMB.hpp>
template <class Type> Type objective_function<Type>::operator()() {{
  DATA_IVECTOR(y); DATA_MATRIX(X); DATA_MATRIX(Z); DATA_MATRIX(coding);
  DATA_IMATRIX(score); DATA_IMATRIX(pattern);
  PARAMETER_MATRIX(beta); PARAMETER_VECTOR(theta); PARAMETER_VECTOR(u);
  int m = coding.rows();
  matrix<Type> eta = X * beta;
  for (int n = 0; n < y.size(); n++)
    for (int i = 0; i < pattern.rows(); i++)
      for (int j = 0; j <= i; j++)
        if (pattern(i, j) > 0)
          eta(n, i % m) += Z(n, i / m) * theta(pattern(i, j) - 1) * u(score(n, j) - 1);
  eta = eta * coding;
  Type nll = -dnorm(u, Type(0), Type(1), true).sum();
  for (int n = 0; n < y.size(); n++) nll += log(eta.row(n).array().exp().sum()) - eta(n, y(n) - 1);
  return nll;
}}', file.path(tempdir(), "variants.cpp"))
invisible(TMB::compile(file.path(tempdir(), "variants.cpp"), "-O1"))
dyn.load(TMB::dynlib(file.path(tempdir(), "variants")))

X <- model.matrix(~ {fixed}, d)
m <- nlevels(d${response}) - 1
coding <- t(contr.helmert(m + 1)) / sqrt(1:m * (1:m + 1))
Z <- score <- NULL
blocks <- list()
for (part in list({parts})) {{
  z <- model.matrix(part$effects, d)
  q <- m * ncol(z)
  L <- diag(rep(seq_len(ncol(z)), each = m), q)
  if (part$free) L[lower.tri(L, TRUE)] <- seq_len(q * (q + 1) / 2)
  blocks <- c(blocks, list(L + (L > 0) * max(0, unlist(blocks))))
  level <- as.integer(factor(part$group))
  score <- cbind(score, max(0, score) + outer((level - 1) * q, 1:q, "+"))
  Z <- cbind(Z, z)
}}
pattern <- as.matrix(Matrix::bdiag(blocks))
model <- TMB::MakeADFun(
  list(y = as.integer(d${response}), X = X, Z = Z, coding = coding,
       score = score, pattern = pattern),
  list(beta = matrix(0, ncol(X), m), theta = 0.5 * (seq_len(max(pattern)) %in% diag(pattern)),
       u = rep(0, max(score))),
  random = "u", DLL = "variants", silent = TRUE)
found <- nlminb(model$par, model$fn, model$gr, control = list(iter.max = 2000, eval.max = 4000))
effects <- matrix(found$par[names(found$par) == "beta"], ncol(X)) %*% coding
print(structure(effects, dimnames = list(colnames(X), levels(d${response}))))
cat("deviance", format(2 * found$objective, nsmall = 4), "\\n")"""

_BY_NNET = """
model <- nnet::multinom({response} ~ {fixed}, d, maxit = 5000, MaxNWts = 1e4, reltol = 1e-12,
  trace = FALSE)
print(summary(model))  # against the first variant; ours sum to 0 over the variants
cat("deviance", format(deviance(model), nsmall = 4), "\\n")"""


def multinomial_lines(
    response: str, fixed: Sequence[str], random: Sequence[tuple[str, str, bool]]
) -> str:
    """Each random part has its group, its effects, and whether they may be correlated."""
    parts = ",\n  ".join(
        f"list(group = with(d, {group}), effects = ~ {effects}, free = {str(free).upper()})"
        for group, effects, free in random
    )
    script = _BY_TMB if random else _BY_NNET
    return script.format(response=response, fixed=" + ".join(fixed) or 1, parts=parts)
