template:
  bootstrap: 5

reference:
  - title: Streaming regression
    contents:
      - online_tucker
      - tucker_control
      - tensor_source
      - tensor_entries
      - lag_tensor
  - title: Reading a regression
    contents:
      - ends_with(".online_tucker")
      - linear_forms
      - entry_map
      - subspace_region
      - fit_history
  - title: Sampling and completion
    contents:
      - tccs_design
      - tccs_bounds
      - tccs_observations
      - as_tensor
      - tubal_complete
      - tubal_control
  - title: Reading a completion
    contents:
      - tubal_fit
      - ends_with(".tubal_fit")
      - psnr
  - title: Both kinds of fit
    contents:
      - diagnose
      - drop_observations
      - lowtensor-package
  - title: Algebra
    contents:
      - tubal_product
      - tubal_svd
      - tubal_rank
      - tubal_cur
      - tucker_decompose
  - title: Data
    contents:
      - starts_with("simulate_")
      - has_keyword("datasets")

articles:
  - title: Guides
    navbar: ~
    contents: [regression, completion, methods, benchmarks]
