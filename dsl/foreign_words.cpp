#include "dsl/foreign_words.hpp"

#include <fmt/format.h>

#include "dsl/fault.hpp"

namespace paraiso::dsl {
namespace {

struct Translation {
  Foreign kind;
  std::string_view words;  ///< With spaces between them.
  std::string_view hint;
};

constexpr Translation kTranslations[] = {
    {Foreign::Name, "where select", "write 'a if condition else b'"},
    {Foreign::Name, "clip clamp", "write min(max(a, low), high)"},
    {Foreign::Name, "mean average", "write grid_mean(a), or grid_mean(a, Y) along an axis"},
    {Foreign::Name, "cumsum", "write running_sum(a, X)"},
    {Foreign::Name, "roll", "a shift is written a@(x-1), and the boundary says what comes in"},
    {Foreign::Name, "pow power", "write a^b"},
    {Foreign::Name, "SQR square", "write a^2"},
    {Foreign::Name, "maximum fmax MAX Max", "write max(a, b)"},
    {Foreign::Name, "minimum fmin MIN Min", "write min(a, b)"},
    {Foreign::Name, "amax amin", "the reductions over the grid are grid_max and grid_min"},
    {Foreign::Name, "ln", "write 'log'"},
    {Foreign::Name, "round rint", "write floor(a + 1/2)"},
    {Foreign::Name, "mod fmod", "write a % b"},
    {Foreign::Name, "hypot", "write sqrt(a^2 + b^2)"},
    {Foreign::Name, "heaviside Heaviside", "a comparison counts as 0 or 1, so write (a > 0)"},
    {Foreign::Name, "isnan", "write 'not isfinite(a)'"},
    {Foreign::Name, "float double Real", "names need no type, and real(a) converts an int"},
    {Foreign::Name, "zeros ones zeros_like ones_like full", "a number serves for all cells, as in u = 0"},
    {Foreign::Name, "linspace arange meshgrid",
     "x, y and z are each cell's coordinates, and index[x] is its number"},
    {Foreign::Name, "randn", "write random_normal()"},
    {Foreign::Name, "e", "write exp(1)"},
    {Foreign::Name, "M_PI CONST_PI", "write 'pi'"},
    {Foreign::Name, "np numpy math std import from",
     "functions such as sqrt are built in and take no prefix, and 'use' brings in modules"},
    {Foreign::Name, "lambda", "a function is written 'def f(a):'"},
    {Foreign::Name, "print printf", "list the value under 'diagnostics' or 'output'"},
    {Foreign::Name, "laplace", "write laplacian(u), and add 'central_differences' to 'use'"},
    {Foreign::Name, "gradient", "write grad(u), and add 'central_differences' to 'use'"},
    {Foreign::Name, "divergence", "write div(v), and add 'central_differences' to 'use'"},
    {Foreign::Name, "forward backward Eq", "assign the new value in 'step', or give d_dt(u) in 'equations'"},
    {Foreign::Name, "x1 x2 x3 x1v x2v x3v", "the coordinates are x, y and z on every grid"},
    {Foreign::Name, "r theta phi", "define it; the coordinates are x, y and z on curved grids too"},
    {Foreign::Name, "dy dz dx1 dx2 dx3", "the spacings are dx[x], dx[y] and dx[z]"},
    {Foreign::Name, "nx ny nz nx1 nx2 nx3 NX1 NX2 NX3", "the counts are cells[x], cells[y] and cells[z]"},
    {Foreign::Name, "time g_time", "the time is 't'"},
    {Foreign::Name, "ncycle", "write 'step_count'"},
    {Foreign::Name, "cfl_number CFL", "the modules call it 'cfl'"},
    {Foreign::Name, "prim cons IDN IPR IEN IVX RHO PRS VX1",
     "values go by name, as 'rho' and 'pressure' do; 'paraiso check' lists the fields"},
    {Foreign::Name, "wall closed", "a closed wall's rule is 'reflect'"},
    {Foreign::Name, "open transmissive", "an open side's rule is 'outflow'"},
    {Foreign::Name, "axisymmetric", "the rule for an axis is 'axis'"},
    {Foreign::Name, "user userdef", "write the rule here as an expression, or give it a name in 'define'"},
    {Foreign::Module, "hydro hd adiabatic", "the Euler equations are 'euler'"},
    {Foreign::Module, "rhd", "write 'srhd'"},
    {Foreign::Module, "rmhd", "write 'srmhd'"},
    {Foreign::Module, "llf tvdlf lax_friedrichs", "that solver is 'rusanov'"},
    {Foreign::Module, "hlle roe", "the nearest are 'hll', 'hllc' and 'hlld'"},
    {Foreign::Module, "ct", "write 'constrained_transport'"},
    {Foreign::Module, "rk1", "write 'forward_euler'"},
    {Foreign::Module, "rk2", "write 'ssprk2', or 'vl2'"},
    {Foreign::Module, "rk3", "write 'ssprk3'"},
    {Foreign::Module, "spherical_polar", "write 'spherical'"},
    {Foreign::Module, "cartesian", "a grid is Cartesian unless a module says otherwise, so leave it out"},
    {Foreign::Key, "mesh nx1 nx2 nx3 x1min x1max extent",
     "the grid is written 'grid: {cells: [64, 64], domain: [[0, 1], [0, 1]]}'"},
    {Foreign::Key, "meshblock", "tiles and ranks are chosen for you, so leave it out"},
    {Foreign::Key, "time tlim tstop nlim", "the end is written 'run: {until: 1}' or 'run: {steps: 100}'"},
    {Foreign::Key, "dt", "frames take 'interval', and the length of a step is 'time_step'"},
    {Foreign::Key, "variable variables", "write 'values'"},
    {Foreign::Key, "hydro problem gamma cfl cfl_number",
     "numbers go under 'parameters', as in 'parameters: {gamma: 1.4, cfl: 0.3}'"},
    {Foreign::Key, "integrator xorder flux solver",
     "schemes are modules, as in 'use: [euler, godunov, plm, hllc, vl2]'"},
    {Foreign::Key, "hdf5 h5", "write 'vtkhdf', which is an HDF5 file"},
    {Foreign::Key, "hst", "the 'diagnostics' are always logged, and 'log' says how often"},
    {Foreign::Key, "rst", "restart files have the key 'checkpoint'"},
    {Foreign::Key, "tab", "write 'csv'"},
};

}  // namespace

std::string foreign_hint(Foreign kind, std::string_view word) {
  for (const Translation& row : kTranslations) {
    if (row.kind == kind &&
        fmt::format(" {} ", row.words).find(fmt::format(" {} ", word)) != std::string::npos)
      return std::string(row.hint);
  }
  return {};
}

std::string advise(Foreign kind, std::string_view word, const std::vector<std::string>& candidates,
                   std::string otherwise) {
  const std::string hint = foreign_hint(kind, word);
  return hint.empty() ? did_you_mean(word, candidates, std::move(otherwise)) : hint;
}

}  // namespace paraiso::dsl
