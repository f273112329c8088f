import static org.apache.uima.fit.factory.AnalysisEngineFactory.createEngineDescription;
import static org.apache.uima.fit.factory.CollectionReaderFactory.createReaderDescription;

import cassis.segmenter.RemoteSegmenter;
import org.apache.uima.fit.pipeline.SimplePipeline;
import org.dkpro.core.io.text.TextReader;
import org.dkpro.core.io.xmi.XmiWriter;
import org.dkpro.core.tokit.BreakIteratorSegmenter;

/** Arguments: the server's URL, a folder of .txt notes, and a folder for the XMI files. */
public class DkproPipeline {
  public static void main(String[] arguments) throws Exception {
    SimplePipeline.runPipeline(
        createReaderDescription(
            TextReader.class,
            TextReader.PARAM_SOURCE_LOCATION, arguments[1],
            TextReader.PARAM_PATTERNS, "*.txt",
            TextReader.PARAM_LANGUAGE, "en"),
        // Tokens first: this tokenizer ignores sentences, and no sentence will cut a token.
        createEngineDescription(
            BreakIteratorSegmenter.class, BreakIteratorSegmenter.PARAM_WRITE_SENTENCE, false),
        createEngineDescription(
            RemoteSegmenter.class, RemoteSegmenter.PARAM_SERVER_URL, arguments[0]),
        createEngineDescription(XmiWriter.class, XmiWriter.PARAM_TARGET_LOCATION, arguments[2]));
  }
}
