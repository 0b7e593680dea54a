"""Runs your functions on the cities: python run_ex1.py. This script is not graded."""

from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np
from ex1 import computeCost, gradientDescent, plotData, warmUpExercise

ALPHA = 0.01
STEPS = 1500


def main():
    print("The warm-up gives:", warmUpExercise(), sep="\n")

    x, y = np.loadtxt(Path(__file__).parent / "data" / "cities.csv", delimiter=",", unpack=True)
    plotData(x, y)

    X = np.column_stack([np.ones_like(x), x])
    print(f"\nThe cost at theta = (0, 0) is {computeCost(X, y, np.zeros(2))}. It should be 32.07.")

    theta, history = map(np.ravel, gradientDescent(X, y, np.zeros(2), ALPHA, STEPS))
    if not theta.any():
        print("\ntheta has not moved. Write gradientDescent in ex1.py to see the rest.")
        return

    print(f"\nDescending with alpha = {ALPHA}:")
    for step in range(50, len(history) + 1, 50):
        print(f"  step {step:4}   cost {history[step - 1]:.6g}")
    print(f"\ntheta = ({theta[0]:.4f}, {theta[1]:.4f})")
    for people in (35_000, 70_000):
        profit = 10_000 * (theta[0] + theta[1] * people / 10_000)
        print(f"For {people:,} people, the predicted profit is ${profit:,.0f}.")

    plt.plot(x, X @ theta)
    plt.figure()
    plt.plot(range(1, len(history) + 1), history)
    plt.xlabel("Step")
    plt.ylabel("Cost")


def show_plots():
    figures = [plt.figure(number) for number in plt.get_fignums()]
    if not any(figure.axes for figure in figures):
        return
    if plt.get_backend().lower() == "agg":
        print("\nThere is no screen to plot on. For pictures: grader check --html report.html")
    else:
        plt.show()


if __name__ == "__main__":
    main()
    show_plots()
