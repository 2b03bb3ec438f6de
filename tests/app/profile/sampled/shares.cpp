// Time in a method, and in templates and exceptions on behalf of others.
#include "burn.h"

#include <algorithm>
#include <stdexcept>
#include <vector>

namespace physics {
template <class Real> struct Solver {
    APART void relax(int) {
        BURN(0.3);
    }
};
} // namespace physics

APART void order() {
    std::vector<unsigned> keys(20000);
    REPEAT(0.2, 1) {
        for (unsigned k = 0; k < keys.size(); k++)
            keys[k] = k * 2654435761u;
        std::sort(keys.begin(), keys.end());
    }
}

APART void stumble() {
    REPEAT(0.2, 200) try {
        throw std::runtime_error("a message too long to be kept in place");
    } catch (const std::exception &) {
    }
}

int main() {
    physics::Solver<double>().relax(1);
    order();
    stumble();
}
