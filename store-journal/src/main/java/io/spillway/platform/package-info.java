/**
 * Everything that Spillway takes from the machine: files, time and background threads. Each is an
 * interface, so that a test can replace it and run the real store on one thread.
 */
@NullMarked
package io.spillway.platform;

import org.jspecify.annotations.NullMarked;
