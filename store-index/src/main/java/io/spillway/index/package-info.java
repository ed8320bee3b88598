/**
 * Paged B+trees whose rows are a few longs, kept in one MapDB file that double write makes
 * crash-safe. From the top: {@code Index} and {@code Tree}, {@code BTree}, {@code PageSpace},
 * {@code PageCache}, {@code PageStore}, {@code RecordStore}, {@code DoubleWriteVolume}, the files.
 */
@NullMarked
package io.spillway.index;

import org.jspecify.annotations.NullMarked;
