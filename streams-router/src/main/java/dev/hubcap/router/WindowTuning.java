package dev.hubcap.router;

import java.util.Map;
import org.apache.kafka.streams.state.RocksDBConfigSetter;
import org.rocksdb.CompressionType;
import org.rocksdb.Options;

/** RocksDB's settings for a window that is mostly looked up for keys that it does not hold. */
public final class WindowTuning implements RocksDBConfigSetter {
  private static final double FILTER_SHARE_OF_MEMTABLE = 0.05;

  @Override
  public void setConfig(String storeName, Options options, Map<String, Object> settings) {
    options.setMemtablePrefixBloomSizeRatio(FILTER_SHARE_OF_MEMTABLE);
    options.setMemtableWholeKeyFiltering(true);
    options.setCompressionType(CompressionType.LZ4_COMPRESSION);
  }

  @Override
  public void close(String storeName, Options options) {}
}
