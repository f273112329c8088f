import static org.apache.uima.fit.factory.AnalysisEngineFactory.createEngineDescription;
import static org.apache.uima.fit.factory.CollectionReaderFactory.createReaderDescription;

import org.apache.uima.fit.pipeline.SimplePipeline;
import org.dkpro.core.io.xmi.XmiReader;
import org.dkpro.core.io.xmi.XmiWriter;
import org.dkpro.core.tokit.BreakIteratorSegmenter;

/** Reads a folder of XMI strictly with DKPro Core, adds tokens, and writes a second folder. */
public class DkproRead {
  public static void main(String[] arguments) throws Exception {
    SimplePipeline.runPipeline(
        createReaderDescription(
            XmiReader.class,
            XmiReader.PARAM_SOURCE_LOCATION, arguments[0],
            XmiReader.PARAM_PATTERNS, "*.xmi",
            XmiReader.PARAM_OVERRIDE_DOCUMENT_METADATA, true),
        createEngineDescription(
            BreakIteratorSegmenter.class, BreakIteratorSegmenter.PARAM_WRITE_SENTENCE, false),
        createEngineDescription(XmiWriter.class, XmiWriter.PARAM_TARGET_LOCATION, arguments[1]));
  }
}
