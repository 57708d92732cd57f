import operator

from deap import base, creator, gp, tools

POINTS = range(-3, 4)
primitives = gp.PrimitiveSet("main", 1)
for function in (operator.add, operator.sub, operator.mul):
    primitives.addPrimitive(function, 2)
primitives.addTerminal(1)
creator.create("Errors", base.Fitness, weights=(-1.0,) * len(POINTS))
creator.create("Tree", gp.PrimitiveTree, fitness=creator.Errors)


def evaluate(tree):
    function = gp.compile(tree, primitives)
    return tuple(abs(function(x) - (x * x + x + 1)) for x in POINTS)


toolbox = base.Toolbox()
toolbox.register("grow", gp.genHalfAndHalf, pset=primitives, min_=1, max_=2)
toolbox.register("individual", tools.initIterate, creator.Tree, toolbox.grow)
toolbox.register("evaluate", evaluate)
toolbox.register("mate", gp.cxOnePoint)
toolbox.register("mutate", gp.mutUniform, expr=toolbox.grow, pset=primitives)
for alias in ("mate", "mutate"):
    toolbox.decorate(alias, gp.staticLimit(operator.attrgetter("height"), 5))
