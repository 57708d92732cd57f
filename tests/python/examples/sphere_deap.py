import random

from deap import algorithms, base, creator, tools

creator.create("Least", base.Fitness, weights=(-1.0,))
creator.create("Point", list, fitness=creator.Least)

toolbox = base.Toolbox()
toolbox.register("individual", tools.initRepeat, creator.Point, lambda: random.uniform(-5, 5), 5)
toolbox.register("population", tools.initRepeat, list, toolbox.individual)
toolbox.register("evaluate", lambda point: (sum(x * x for x in point) - 7,))
toolbox.register("mate", tools.cxBlend, alpha=0.3)
toolbox.register("mutate", tools.mutGaussian, mu=0, sigma=0.3, indpb=0.4)
toolbox.register("select", tools.selTournament, tournsize=4)


def main():
    print("main ran")
    algorithms.eaSimple(toolbox.population(50), toolbox, 0.6, 0.3, 10**9)


if __name__ == "__main__":
    main()
