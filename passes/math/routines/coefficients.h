// Written by fit_coefficients.py. Polynomials start with the highest power.
#ifndef SPVLEGAL_PASSES_MATH_ROUTINES_COEFFICIENTS_H_
#define SPVLEGAL_PASSES_MATH_ROUTINES_COEFFICIENTS_H_

#include <cstdint>

#include "passes/math/routines/float_bits.h"

namespace spvlegal::math {
// clang-format off
// NOLINTBEGIN(modernize-use-std-numbers)

// sin(r) = r + r^3 P(r^2), with P on [0, 0.62].
inline constexpr double kSin32[] = {-0.000195866058, 0.00833274238, -0.166666642};
inline constexpr double kSin64[] = {1.5917412836707363e-10, -2.5051121875169545e-08, 2.755731605459391e-06,
    -0.0001984126983666588, 0.008333333333330887, -0.16666666666666666};
inline constexpr Coefficients kSin = {kSin32, kSin64};

// cos(r) = 1 - r^2 / 2 + r^4 P(r^2), with P on [0, 0.62].
inline constexpr double kCos32[] = {2.45466545e-05, -0.00138882967, 0.0416666642};
inline constexpr double kCos64[] = {-1.1382184214477516e-11, 2.0876140031390934e-09, -2.755731724172776e-07,
    2.48015872987077e-05, -0.0013888888888887359, 0.041666666666666664};
inline constexpr Coefficients kCos = {kCos32, kCos64};

// atan(t) = t + t^3 P(t^2), with P on [0, 1].
inline constexpr double kAtan32[] = {-0.00238699722, 0.0135077713, -0.0358715393, 0.0625016913, -0.0865688026,
    0.110337645, -0.142785683, 0.199997395, -0.333333313};
inline constexpr double kAtan64[] = {1.8061954619355395e-05, -0.00019996189378723717, 0.001049603508538334,
    -0.0034958859740432126, 0.008368931178714031, -0.015535152475809957, 0.02369673158049189, -0.03127718906737474,
    0.0374948681256014, -0.042603566326143316, 0.04737749579532772, -0.052579733342856205, 0.05881506877794002,
    -0.06666564699289163, 0.07692298971033223, -0.09090908590891934, 0.11111111093490827, -0.14285714285384132,
    0.1999999999999753, -0.3333333333333333};
inline constexpr Coefficients kAtan = {kAtan32, kAtan64};

// asin(t) = t + t^3 P(t^2), with P on [0, 0.25].
inline constexpr double kAsin32[] = {0.0336908475, 0.0171492379, 0.0311006624, 0.0445994027, 0.0750009418, 0.166666657};
inline constexpr double kAsin64[] = {0.028757851367457676, -0.014851887071266435, 0.01740087944268354,
    0.0054575067186547754, 0.010322814350178722, 0.011479177415186946, 0.013971212973552551, 0.01735239272087002,
    0.022372172942149885, 0.030381944138531247, 0.04464285714635543, 0.07499999999998433, 0.16666666666666669};
inline constexpr Coefficients kAsin = {kAsin32, kAsin64};

// exp(r) = 1 + r + r^2 P(r), with P on [-0.35, 0.35].
inline constexpr double kExp32[] = {0.000198919704, 0.00139345322, 0.00833331048, 0.0416664556, 0.166666672, 0.5};
inline constexpr double kExp64[] = {2.0915433598057032e-09, 2.510626255085251e-08, 2.755727183153618e-07,
    2.7557252863367394e-06, 2.480158732699005e-05, 0.00019841269876840357, 0.0013888888888883332, 0.008333333333325551,
    0.04166666666666667, 0.1666666666666667, 0.5};
inline constexpr Coefficients kExp = {kExp32, kExp64};

// 2 atanh(s) = 2 s + 2 s^3 / 3 + s^5 P(s^2), with P on [0, 0.0295].
inline constexpr double kLog32[] = {0.23049964, 0.285621971, 0.400000155};
inline constexpr double kLog64[] = {0.12916088513170548, 0.13285757314524682, 0.15385580823628534, 0.18181808164729218,
    0.2222222227161022, 0.2857142857133739, 0.4000000000000003};
inline constexpr Coefficients kLog = {kLog32, kLog64};

// erf(x) = x + x P(x^2), with P on [0, 1].
inline constexpr double kErf32[] = {7.87587487e-05, -0.00080168643, 0.00518908724, -0.0268542115, 0.112835944,
    -0.37612626, 0.128379166};
inline constexpr double kErf64[] = {-7.79589882699529e-10, 1.3720064546764268e-08, -1.6208483801865982e-07,
    1.6447424703316217e-06, -1.492473690741953e-05, 0.00012055294904839699, -0.0008548325975389692,
    0.0052239776071164225, -0.02686617064323777, 0.11283791670945006, -0.37612638903183543, 0.12837916709551256};
inline constexpr Coefficients kErf = {kErf32, kErf64};

// erfc(x) = exp(-x^2) P((x - 2) / (x + 2)) / (x + 2), with P on [-0.6, 0.87].
inline constexpr double kErfc32[] = {0.000211211911, -0.000583912479, -0.000975301722, 0.00308271847, 0.00651827548,
    -0.0215123016, -0.0364465117, 0.279472321, -0.687160552, 1.02158272};
inline constexpr double kErfc64[] = {-2.1342832698449128e-08, 2.558144658890005e-07, -1.9333821737247755e-07,
    -9.523346009551154e-07, -7.014276609292463e-09, 2.2738264596616074e-06, 3.5968298810895927e-06,
    -1.2370853692886514e-06, -1.6090709722068086e-05, -2.1667961732541936e-05, 3.413987574692875e-05,
    0.0001444662170560892, 3.437294090280673e-05, -0.0006630730500822625, -0.0008372962047259225, 0.0030906120319124358,
    0.006479185074868448, -0.021510661888616542, -0.03644223150703863, 0.27947209255604344, -0.6871606844138095,
    1.021582705242023};
inline constexpr Coefficients kErfc = {kErfc32, kErfc64};

// log gamma(2 + t) = t P(t), with P on [-0.5, 0.501].
inline constexpr double kLogGamma32[] = {0.000562259636, -0.0013127604, 0.00288230926, -0.00736636017, 0.0205812026,
    -0.0673532709, 0.322467029, 0.422784328};
inline constexpr double kLogGamma64[] = {2.7369436364671506e-07, -5.813563202868356e-07, 9.253537681626857e-07,
    -1.974096209399024e-06, 4.382412187194529e-06, -9.456369910944499e-06, 2.050611652960538e-05,
    -4.492371156423643e-05, 9.945760489809761e-05, -0.00022315497919458358, 0.0005096695204957928,
    -0.0011927539008972706, 0.0028905103308347105, -0.007385551028938415, 0.020580808427783894, -0.0673523010531956,
    0.3224670334241132, 0.42278433509846713};
inline constexpr Coefficients kLogGamma = {kLogGamma32, kLogGamma64};

// log gamma(x) = (x - 1/2) log(x) - x + log(2 pi) / 2 + P(1 / x^2) / x, with P on [0, 0.015625].
inline constexpr double kStirling32[] = {-0.00276550185, 0.083333306};
inline constexpr double kStirling64[] = {-0.0016526004455583974, 0.0008372834512068192, -0.0005952025951802621,
    0.0007936506649488251, -0.002777777777606244, 0.0833333333333333};
inline constexpr Coefficients kStirling = {kStirling32, kStirling64};

// pi / 2 as a sum whose leading terms are short, so that their products with a quotient are exact.
inline constexpr double kHalfPiPieces32[] = {1.57080078, -4.45358455e-06, -8.70613803e-10, 6.22337197e-14};
inline constexpr double kHalfPiPieces64[] = {1.5707963267341256, 6.077100509014471e-11, -2.5082788063426444e-20,
    8.4784276603689e-32};
inline constexpr Coefficients kHalfPiPieces = {kHalfPiPieces32, kHalfPiPieces64};

// log(2) as a sum whose leading terms are short, so that their products with an exponent are exact.
inline constexpr double kLn2Pieces32[] = {0.693145752, 1.42860677e-06};
inline constexpr double kLn2Pieces64[] = {0.6931471805601177, -1.7239444525614835e-13};
inline constexpr Coefficients kLn2Pieces = {kLn2Pieces32, kLn2Pieces64};

// pi / 2 in twice the precision.
inline constexpr double kHalfPi32[] = {1.57079637, -4.37113883e-08};
inline constexpr double kHalfPi64[] = {1.5707963267948966, 6.123233995736766e-17};
inline constexpr Coefficients kHalfPi = {kHalfPi32, kHalfPi64};

// log(10) in twice the precision.
inline constexpr double kLn1032[] = {2.30258512, -3.19754356e-08};
inline constexpr double kLn1064[] = {2.302585092994046, -2.1707562233822494e-16};
inline constexpr Coefficients kLn10 = {kLn1032, kLn1064};

// 2 / 3 in twice the precision.
inline constexpr double kTwoThirds32[] = {0.666666687, -1.98682155e-08};
inline constexpr double kTwoThirds64[] = {0.6666666666666666, 3.700743415417188e-17};
inline constexpr Coefficients kTwoThirds = {kTwoThirds32, kTwoThirds64};

// log(2 pi) / 2 in twice the precision.
inline constexpr double kLogRootTwoPi32[] = {0.918938518, 1.56341766e-08};
inline constexpr double kLogRootTwoPi64[] = {0.9189385332046728, -3.8782941580672414e-17};
inline constexpr Coefficients kLogRootTwoPi = {kLogRootTwoPi32, kLogRootTwoPi64};

// 2 / pi in base 2^32, from its integer part on.
inline constexpr uint32_t kTwoOverPi[] = {0x00000000, 0xA2F9836E, 0x4E441529, 0xFC2757D1, 0xF534DDC0, 0xDB629599,
    0x3C439041, 0xFE5163AB, 0xDEBBC561, 0xB7246E3A, 0x424DD2E0, 0x06492EEA, 0x09D1921C, 0xFE1DEB1C, 0xB129A73E,
    0xE88235F5, 0x2EBB4484, 0xE99C7026, 0xB45F7E41, 0x3991D639, 0x835339F4, 0x9C845F8B, 0xBDF9283B, 0x1FF897FF,
    0xDE05980F, 0xEF2F118B, 0x5A0A6D1F, 0x6D367ECF, 0x27CB09B7, 0x4F463F66, 0x9E5FEA2D, 0x7527BAC7, 0xEBE5F17B,
    0x3D0739F7, 0x8A5292EA, 0x6BFB5FB1, 0x1F8D5D08, 0x56033046};

// NOLINTEND(modernize-use-std-numbers)
// clang-format on
}  // namespace spvlegal::math

#endif  // SPVLEGAL_PASSES_MATH_ROUTINES_COEFFICIENTS_H_
