package io.spillway.index;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.TreeMap;

/** A {@link TreeMap} for each of a few trees, and random work that is done to both. */
final class Model {
  private record Shape(long id, int keyWords, int valueWords) {
    int rowWords() {
      return keyWords + valueWords;
    }
  }

  private static final List<Shape> SHAPES =
      List.of(
          new Shape(0, 3, 6),
          new Shape(-7, 2, 3),
          new Shape(Long.MIN_VALUE, 1, 0),
          new Shape(Long.MAX_VALUE, 3, 1));

  private final List<TreeMap<long[], long[]>> maps = new ArrayList<>();
  private final List<Tree> trees = new ArrayList<>();

  Model() {
    SHAPES.forEach(shape -> maps.add(new TreeMap<>(Arrays::compare)));
  }

  Model copy() {
    var copy = new Model();
    for (int i = 0; i < maps.size(); i++) {
      copy.maps.get(i).putAll(maps.get(i));
    }
    return copy;
  }

  /** Takes the handles that all further work goes through. */
  Model attach(Index index) {
    trees.clear();
    SHAPES.forEach(shape -> trees.add(index.tree(shape.id, shape.keyWords, shape.valueWords)));
    return this;
  }

  /** Does one kind of work to one tree, for up to {@code maxSteps} rows. */
  void work(Random random, int maxSteps) {
    var pair = new Pair(random.nextInt(SHAPES.size()), random);
    int steps = 1 + random.nextInt(maxSteps);
    int kind = random.nextInt(40);
    if (kind == 0) {
      pair.clear();
    } else if (kind < 14) {
      pair.putRun(steps, kind < 11 ? 1 : -1);
    } else if (kind < 23) {
      pair.putAnywhere(steps);
    } else if (kind < 30) {
      pair.removeRun(steps, 1);
    } else if (kind < 36) {
      pair.removeRun(steps * 2, 0.9);
    } else {
      pair.removeAnywhere(steps);
    }
    pair.checkScan(pair.anyKey(), random.nextInt(600));
  }

  void checkEverything() {
    for (int i = 0; i < SHAPES.size(); i++) {
      var pair = new Pair(i, new Random(0));
      long[] lowest = new long[pair.shape.keyWords];
      Arrays.fill(lowest, Long.MIN_VALUE);
      pair.checkScan(lowest, pair.map.size() + 1);
    }
  }

  /** One tree and its map. */
  private final class Pair {
    private final Shape shape;
    private final Tree tree;
    private final TreeMap<long[], long[]> map;
    private final Random random;

    Pair(int number, Random random) {
      this.shape = SHAPES.get(number);
      this.tree = trees.get(number);
      this.map = maps.get(number);
      this.random = random;
    }

    long[] anyKey() {
      long[] key = new long[shape.keyWords];
      Arrays.setAll(key, i -> random.nextInt(-1, 2));
      key[key.length - 1] = random.nextInt(-50_000, 50_000);
      if (random.nextInt(100) == 0) {
        Arrays.fill(key, random.nextBoolean() ? Long.MIN_VALUE : Long.MAX_VALUE);
      }
      return key;
    }

    void clear() {
      tree.clear();
      map.clear();
    }

    void putRun(int steps, int direction) {
      long[] key = anyKey();
      for (int i = 0; i < steps; i++) {
        put(key.clone());
        key[key.length - 1] += direction;
      }
    }

    void putAnywhere(int steps) {
      for (int i = 0; i < steps; i++) {
        put(anyKey());
      }
    }

    void removeRun(int steps, double share) {
      long[] key = map.ceilingKey(anyKey());
      for (int i = 0; i < steps && key != null; i++) {
        if (random.nextDouble() < share) {
          remove(key);
        }
        key = map.higherKey(key);
      }
    }

    void removeAnywhere(int steps) {
      for (int i = 0; i < steps; i++) {
        long[] key = anyKey();
        long[] present = map.ceilingKey(key);
        remove(present == null || random.nextInt(4) == 0 ? key : present);
      }
    }

    private void put(long[] key) {
      long[] row = Arrays.copyOf(key, shape.rowWords());
      for (int i = key.length; i < row.length; i++) {
        row[i] = random.nextLong();
      }
      assertThat(tree.put(row.clone())).isEqualTo(map.put(key, row) == null);
    }

    private void remove(long[] key) {
      long[] found = Arrays.copyOf(key, shape.rowWords());
      long[] removed = found.clone();
      long[] expected = map.remove(key);
      assertThat(tree.get(found) ? found : null).isEqualTo(expected);
      assertThat(tree.remove(removed) ? removed : null).isEqualTo(expected);
    }

    void checkScan(long[] from, int maxRows) {
      long[] into = new long[maxRows * shape.rowWords()];
      int rows = tree.scan(from, into, maxRows);
      long[] expected =
          map.tailMap(from).values().stream()
              .limit(maxRows)
              .flatMapToLong(Arrays::stream)
              .toArray();
      assertThat(Arrays.mismatch(Arrays.copyOf(into, rows * shape.rowWords()), expected))
          .as("first wrong word in a scan of tree %s", shape.id)
          .isEqualTo(-1);
      assertThat(tree.isEmpty()).isEqualTo(map.isEmpty());
    }
  }
}
