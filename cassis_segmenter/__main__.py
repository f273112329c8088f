from cassis_segmenter.cli.main import main

if __name__ == "__main__":
    main()
