package io.spillway.benchmarks.micro;

import io.spillway.benchmarks.scratch.Scratch;
import io.spillway.index.Index;
import io.spillway.index.Tree;
import io.spillway.platform.Platform;
import java.io.IOException;
import java.util.SplittableRandom;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.TearDown;

/** A queue's B+tree, with no checkpoints. The smaller fits the page cache, and the larger not. */
@SuppressWarnings("NullAway.Init") // JMH calls the setup first.
public class TreeBenchmark extends Microbenchmark {
  private static final int CACHE_PAGES = 1024;
  private static final int VALUE_WORDS = 4;

  @Param({"10000", "1000000"})
  int depth;

  private final long[] row = new long[1 + VALUE_WORDS];
  private final SplittableRandom random = new SplittableRandom(0);
  private Scratch scratch;
  private Index index;
  private Tree tree;
  private long oldest;

  @Setup
  public void fill() throws IOException {
    scratch = Scratch.in(Scratch.DEFAULT_PARENT);
    index = Index.open(Platform.system().disk(), scratch.path(), Index.Safety.SCRATCH, CACHE_PAGES);
    tree = index.tree(1, 1, VALUE_WORDS);
    for (long key = 0; key < depth; key++) {
      tree.put(rowOf(key));
    }
  }

  @Benchmark
  public boolean addNewestAndRemoveOldest() {
    tree.put(rowOf(oldest + depth));
    return tree.remove(rowOf(oldest++));
  }

  @Benchmark
  public boolean findAtRandom() {
    return tree.get(rowOf(random.nextInt(depth)));
  }

  private long[] rowOf(long key) {
    row[0] = key;
    return row;
  }

  @TearDown
  public void delete() throws IOException {
    index.close();
    scratch.close();
  }
}
