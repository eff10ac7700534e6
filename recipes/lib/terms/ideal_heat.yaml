description: The gases that terms with a temperature of p / rho serve.
refuses:
  isothermal_gas: an isothermal gas keeps its temperature, so use `euler` or `mhd`
  relativistic_limits: this term is Newtonian, so use `euler` or `mhd`
  general_eos: this term takes the temperature as p / rho, so write it with your own under `equations` or `step`
