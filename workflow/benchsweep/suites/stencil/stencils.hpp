// Each stencil's arithmetic, written once for every grid, variant and device.
#pragma once

#include "base.hpp"

// One cell, as a stencil sees it. `Column` finds the cell's neighbours within a level.
template <class Column>
struct Cell {
  const Column& column;
  int z;
  int levels;
  Index level_stride;
};

// A field's value X, Y and Z cells away.
template <int X = 0, int Y = 0, int Z = 0, class Column>
KERNEL_CODE Real at(const Cell<Column>& cell, const Real* field) {
  return load(field + (cell.column.template index<X, Y>() + (cell.z + Z) * cell.level_stride));
}

template <class Column>
KERNEL_CODE void put(const Cell<Column>& cell, Real* field, Real value) {
  field[cell.column.template index<0, 0>() + cell.z * cell.level_stride] = value;
}

namespace stencils {

// The sum of the cell X, Y away and of the three that quarter turns take it to.
template <int X, int Y, class C>
KERNEL_CODE Real ring(const C& c, const Real* f) {
  return (at<X, Y>(c, f) + at<-X, -Y>(c, f)) + (at<-Y, X>(c, f) + at<Y, -X>(c, f));
}

// A stencil states its halo, its fields, and how many of the `neighbour`s of grids.hpp it reads.
// `initial` gives an input's value from its level and a number in [0, 1).
struct laplap {
  static constexpr Extent halo{2, 2, 0};
  static constexpr int neighbours = 12, inputs = 1, outputs = 1;
  static constexpr const char* output_names[] = {"out"};

  static KERNEL_CODE double initial(int, int, double noise) { return noise; }

  // lap(lap(f)), multiplied out: nested, it takes twice the operations and a CPU falls behind.
  template <class C>
  static KERNEL_CODE void apply(const C& c, const Real* const* in, Real* const* out) {
    const Real* f = in[0];
    put(c, out[0], 20 * at(c, f) - 8 * ring<1, 0>(c, f) + 2 * ring<1, 1>(c, f) + ring<2, 0>(c, f));
  }
};

// Horizontal diffusion, with a limiter on the fluxes.
struct hdiff {
  enum Input { field, coeff };
  static constexpr Extent halo{2, 2, 0};
  static constexpr int neighbours = 12, inputs = 2, outputs = 1;
  static constexpr const char* output_names[] = {"out"};

  static KERNEL_CODE double initial(int, int, double noise) { return noise; }

  // Paired along the diagonals, so that adjacent cells' Laplacians have sums in common.
  template <int X, int Y, class C>
  static KERNEL_CODE Real lap(const C& c, const Real* f) {
    return 4 * at<X, Y>(c, f) -
           ((at<X - 1, Y>(c, f) + at<X, Y - 1>(c, f)) + (at<X + 1, Y>(c, f) + at<X, Y + 1>(c, f)));
  }

  // From the cell at X, Y to the next one in the direction DX, DY.
  template <int X, int Y, int DX, int DY, class C>
  static KERNEL_CODE Real flux(const C& c, const Real* f) {
    const Real unlimited = lap<X + DX, Y + DY>(c, f) - lap<X, Y>(c, f);
    return unlimited * (at<X + DX, Y + DY>(c, f) - at<X, Y>(c, f)) > 0 ? 0 : unlimited;
  }

  template <class C>
  static KERNEL_CODE void apply(const C& c, const Real* const* in, Real* const* out) {
    const Real* f = in[field];
    const Real divergence = flux<0, 0, 1, 0>(c, f) - flux<-1, 0, 1, 0>(c, f) +
                            flux<0, 0, 0, 1>(c, f) - flux<0, -1, 0, 1>(c, f);
    put(c, out[0], at(c, f) - at(c, in[coeff]) * divergence);
  }
};

// The winds u and v, pushed by the gradient of the pressure p on levels of height h.
struct fastwaves {
  enum Input { u, v, u_tens, v_tens, rho, p, fx, wgtfac, h };
  static constexpr Extent halo{1, 1, 1};
  static constexpr int neighbours = 2, inputs = 9, outputs = 2;
  static constexpr const char* output_names[] = {"u_out", "v_out"};
  static constexpr Real dt = 0.25, fy = 0.75;

  // The density and the distance between levels are divisors, so both stay clear of zero.
  static KERNEL_CODE double initial(int input, int z, double noise) {
    return input == h ? z + noise / 2 : input == rho ? 1 + noise : noise;
  }

  template <int X, int Y, int Z, class C>
  static KERNEL_CODE Real weighted_pressure(const C& c, const Real* const* in) {
    const Real weight = at<X, Y, Z>(c, in[wgtfac]);
    return weight * at<X, Y, Z>(c, in[p]) + (1 - weight) * at<X, Y, Z - 1>(c, in[p]);
  }

  template <int X, int Y, class C>
  static KERNEL_CODE Real pressure_rise(const C& c, const Real* const* in) {
    return weighted_pressure<X, Y, 1>(c, in) - weighted_pressure<X, Y, 0>(c, in);
  }

  // What the levels' slope towards X, Y adds to the gradient.
  template <int X, int Y, class C>
  static KERNEL_CODE Real slope_term(const C& c, const Real* const* in) {
    const Real low = at(c, in[h]), high = at<0, 0, 1>(c, in[h]);
    const Real next_low = at<X, Y>(c, in[h]), next_high = at<X, Y, 1>(c, in[h]);
    return (pressure_rise<X, Y>(c, in) + pressure_rise<0, 0>(c, in)) / 2 *
           ((high + low) - (next_high + next_low)) / ((high - low) + (next_high - next_low));
  }

  template <int X, int Y, class C>
  static KERNEL_CODE Real mean_density(const C& c, const Real* const* in) {
    return (at<X, Y>(c, in[rho]) + at(c, in[rho])) / 2;
  }

  template <class C>
  static KERNEL_CODE void apply(const C& c, const Real* const* in, Real* const* out) {
    Real gx = at<1, 0>(c, in[p]) - at(c, in[p]);
    Real gy = at<0, 1>(c, in[p]) - at(c, in[p]);
    if (c.z >= c.levels / 2) {
      gx += slope_term<1, 0>(c, in);
      gy += slope_term<0, 1>(c, in);
    }
    const Real du = at(c, in[u_tens]) - gx * at(c, in[fx]) / mean_density<1, 0>(c, in);
    const Real dv = at(c, in[v_tens]) - gy * fy / mean_density<0, 1>(c, in);
    put(c, out[0], at(c, in[u]) + dt * du);
    put(c, out[1], at(c, in[v]) + dt * dv);
  }
};

}  // namespace stencils

using Stencil = stencils::STENCIL;
