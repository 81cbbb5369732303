# The t-product toolbox beside rTensor.
source("bench/common.R")

set.seed(1)
shape <- c(200, 200, 64)
x <- array(rnorm(prod(shape)), shape)
y <- array(rnorm(prod(shape)), shape)
peer_x <- rTensor::as.tensor(x)
peer_y <- rTensor::as.tensor(y)

peer_svd <- best_time(function() utils::capture.output(rTensor::t_svd(peer_x)), 5)
peer_product <- best_time(function() rTensor::t_mult(peer_x, peer_y), 3)
save_result("speed-algebra", rbind(
  speed_row(
    "full tubal_svd(), 200 x 200 x 64", "rTensor::t_svd()", peer_svd,
    best_time(function() tubal_svd(x, full = TRUE), 2), 3
  ),
  speed_row(
    "rank-5 tubal_svd(), 200 x 200 x 64", "rTensor::t_svd()", peer_svd,
    best_time(function() tubal_svd(x, rank = 5)), 20
  ),
  speed_row(
    "tubal_product(), 200 x 200 x 64", "rTensor::t_mult()", peer_product,
    best_time(function() tubal_product(x, y)), 10
  )
))
