/** B+trees on the MapDB page file. Internal to Spillway. */
@SuppressWarnings({
  "module", // The module that uses this one is compiled after it.
  "requires-automatic" // MapDB has no descriptor.
})
module io.spillway.index {
  requires static org.jspecify;
  requires transitive io.spillway.journal;
  requires mapdb;

  // MapDB cannot ask for these itself. Its other needs are automatic modules, which come with it.
  requires java.logging;
  requires kotlin.stdlib;

  exports io.spillway.index to
      io.spillway.broker;
}
