"""Reading whole sentences by joint CTC and attention search, as the published models do."""
