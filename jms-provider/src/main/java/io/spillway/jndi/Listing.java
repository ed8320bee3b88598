package io.spillway.jndi;

import java.util.Iterator;
import java.util.List;
import javax.naming.NamingEnumeration;

/** A list in the form that JNDI returns it. Owned by the caller's thread. */
final class Listing<T> implements NamingEnumeration<T> {
  private final Iterator<? extends T> items;

  Listing(List<? extends T> items) {
    this.items = items.iterator();
  }

  @Override
  public boolean hasMore() {
    return items.hasNext();
  }

  @Override
  public T next() {
    return items.next();
  }

  @Override
  public boolean hasMoreElements() {
    return hasMore();
  }

  @Override
  public T nextElement() {
    return next();
  }

  @Override
  public void close() {}
}
